\version "2.24.0"

% An evening song for four voices, flute and harp.
% Sing verse three unaccompanied, and hold each fermata for one extra beat.

\header {
  title = "The Harbour Lamps"
  subtitle = "An evening song"
  composer = "Anonymous"
  meter = "8.8.8.8"
  instrument = "SATB, flute and harp"
  copyright = \markup { \small "Free to copy and to perform" }
  tagline = ##f
}

\paper {
  #(set-paper-size "a4")
  top-margin = 15\mm
  ragged-last-bottom = ##t
}

global = {
  \key g \major
  \time 4/4
  \partial 4
}

soprano = \relative c' {
  \global
  \tempo "Calmly" 4 = 76
  d4 |
  g4 g a b |
  c4.( b8) a4 d |
  b4 g8[ a] b4 c |
  a2.\fermata d,4 |
  g4 g a b |
  e4.( d8) c4 b |
  a4 b8[ c] b4 a |
  g2.\fermata b4\mf |
  d4 d e d |
  c4.( b8) a4 a |
  b4 cis d e8[ cis] |
  d2.\fermata d4\p |
  e4 d c b |
  c4.( b8) a4 d, |
  g4 a8[ b] c4 a |
  g2.\fermata
  \bar "|."
}

alto = \relative c' {
  \global
  d4 |
  d4 e fis g |
  g2 fis4 fis |
  g4 d g g |
  fis2. d4 |
  b4 e fis g |
  g2 e4 g |
  e4 g g fis |
  d2. g4 |
  g4 fis g g |
  g2 fis4 fis |
  g4 g fis e |
  fis2. g4 |
  g4 g8[ fis] e4 d |
  e2 d4 d |
  d4 e e d |
  d2.
  \bar "|."
}

tenor = \relative c' {
  \global
  a4 |
  b4 b d d |
  e2 d4 a |
  d4 b8[ c] d4 e |
  d2. a4 |
  g4 b d d |
  c4.( b8) a4 d |
  c4 d8[ e] d4 c |
  b2. d4 |
  b4 a c b |
  e2 d4 d |
  d4 a a a |
  a2. b4 |
  c4 b g g |
  g2 fis4 a |
  b4 c8[ b] a4 c |
  b2.
  \bar "|."
}

bass = \relative c {
  \global
  fis4 |
  g4 e d g |
  c,2 d4 d |
  g4 g g c, |
  d2. fis4 |
  e4 e d g |
  c,2 a4 b |
  c4 b8[ a] d4 d |
  g,2. g'4 |
  g4 d c g' |
  a2 d,4 d |
  g4 e d a |
  d2. g4 |
  c,4 g' c, g |
  a2 d4 fis |
  g4 c, a d |
  g,2.
  \bar "|."
}

% The harp doubles the bass line in its left hand.
harp = \relative c' {
  \global
  r4 |
  r8 b d g r a, d fis |
  r8 c e g r a, d fis |
  r8 b, d g r c, e g |
  <a, d fis>2. r4 |
  r8 b e g r a, d fis |
  r8 c e g r a, c e |
  \tuplet 3/2 { a,8 c e } g4 <b, d g> <c d fis> |
  <b d g>2. r4 |
  <b d g>4 <a d fis> <c e g> <b d g> |
  <c e g>2 <c d fis>4 <a d fis> |
  <b d g>4 <cis e g> <a d fis> <a cis e> |
  <a d fis>2.\arpeggio r4 |
  r8 c e g r c, e g |
  r8 c, e a r a, d fis |
  <b, d g>4 <c e a> <a c e> <c d fis> |
  <b d g>2.\arpeggio
  \bar "|."
}

% The flute joins in the last verse only. An oboe or a violin may take its place,
% and a guitar may play from the chord names where there is no harp.
descant = \relative c'' {
  \global
  r4 |
  r4 g'8[(\p a] fis4 d) |
  e8[( fis g e] d4) r |
  d8[( g b g] d4) e-. |
  fis2.\trill r4 |
  r4 b8[(\< g] a4 d,) |
  g2(\> e4) d\! |
  e8[( fis] g4) g-- fis-- |
  g2. r4 |
  b4(\mf a g8[ a] b4) |
  g2( fis4) d-. |
  g8[( fis] e4) a-- g-- |
  fis2.\trill r4 |
  g8[(\pp a] b4 g) g-. |
  e8[( fis g e] fis4) a-. |
  b4( a8[ g] e4 fis) |
  g2.\fermata
  \bar "|."
}

harmonies = \chordmode {
  \partial 4 s4 |
  g4 e:m d g | c2 d | g2. c4 | d1 |
  e2:m d4 g | c2 a4:m g | a4:m g2 d4:7 | g1 |
  g4 d c g | a2:m7 d | g4 a:7 d a | d2. g4 |
  c4 g c g | a2:m d | g4 c a:m d:7 | g2.
}

verseOne = \lyricmode {
  \set stanza = "1."
  The lamps a -- long the har -- bour wall
  Are lit be -- fore the dark can fall,
  And one by one the boats come in
  To where the qui -- et hours be -- gin.
}

verseTwo = \lyricmode {
  \set stanza = "2."
  The nets are hung, the decks are dry,
  The gulls have left the eve -- ning sky;
  The tide that bore us out to sea
  Now sleeps be -- side the cob -- bled quay.
}

verseThree = \lyricmode {
  \set stanza = "3."
  For those who still are far from land
  We set a light up -- on the strand,
  And leave the latch, and bank the fire,
  And ring the bell in yon -- der spire.
}

verseFour = \lyricmode {
  \set stanza = "4."
  When morn -- ing lifts the mist a -- way
  And paints with gold the o -- pen bay,
  We'll raise the sail and take the oar
  And trust the wind and wave once more.
}

verseFive = \lyricmode {
  \set stanza = "5."
  So rest, you hands that hauled the line,
  And rest, you eyes that stung with brine;
  The stars will keep the watch to -- night
  Un -- til the com -- ing of the light.
}

\score {
  <<
    \new ChordNames \harmonies
    \new Staff = "flute" \with { instrumentName = "Flute" } \descant
    \new ChoirStaff <<
      \new Staff = "women" \with { instrumentName = "S A" } <<
        \new Voice = "melody" { \voiceOne \soprano }
        \new Voice = "second" { \voiceTwo \alto }
      >>
      \new Lyrics \lyricsto "melody" \verseOne
      \new Lyrics \lyricsto "melody" \verseTwo
      \new Lyrics \lyricsto "melody" \verseThree
      \new Lyrics \lyricsto "melody" \verseFour
      \new Lyrics \lyricsto "melody" \verseFive
      \new Staff = "men" \with { instrumentName = "T B" } <<
        \clef bass
        \new Voice { \voiceOne \tenor }
        \new Voice { \voiceTwo \bass }
      >>
    >>
    \new PianoStaff \with { instrumentName = "Harp" } <<
      \new Staff = "right" \harp
      \new Staff = "left" { \clef bass \bass }
    >>
  >>
  \layout { indent = 12\mm }
  \midi { }
}
