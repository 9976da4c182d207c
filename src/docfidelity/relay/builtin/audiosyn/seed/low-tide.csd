<CsoundSynthesizer>
<CsOptions>
-o low-tide.wav -W -d
</CsOptions>
<CsInstruments>
; Low Tide: a slow piece for drone, plucked string, bell, surf and gulls.
sr = 48000
ksmps = 32
nchnls = 2
0dbfs = 1

#define SEND #0.35#

giSine ftgen 0, 0, 16384, 10, 1
giReed ftgen 0, 0, 16384, 10, 1, 0, 0.4, 0, 0.2, 0, 0.1
gaLeft init 0
gaRight init 0

; Places a signal, and feeds the reverb.
opcode Place, 0, ai
  aSig, iPan xin
  aL, aR pan2 aSig, iPan
  outs aL, aR
  gaLeft += aL * $SEND
  gaRight += aR * $SEND
endop

; Drone. p4 = level in dB, p5 = pitch
instr 1
  iFreq = cpspch(p5)
  kEnv linen ampdbfs(p4), 2, p3, 3
  kDrift oscili 0.003, 0.13, giSine
  aOne oscili kEnv, iFreq * (1 + kDrift), giReed
  aTwo oscili kEnv, iFreq * (1 - kDrift), giReed
  aMix butterlp aOne + aTwo, 900 ; keep it behind the string
  Place aMix * 0.5, 0.5
endin

; String. p4 = level in dB, p5 = pitch, p6 = pan
instr 2
  iFreq = cpspch(p5)
  aPluck pluck ampdbfs(p4), iFreq, iFreq, 0, 1
  aEnv linseg 0, 0.005, 1, p3 - 0.105, 1, 0.1, 0
  if iFreq > 500 then
    aPluck tone aPluck, 3200
  else
    aPluck tone aPluck, 2200
  endif
  Place aPluck * aEnv, p6
endin

; Bell. p4 = level in dB, p5 = pitch, p6 = index, p7 = pan
instr 3
  kAmp expon ampdbfs(p4), p3, 0.0001
  kIndex expon p6, p3, 0.2
  aBell foscili kAmp, cpspch(p5), 1, 1.41, kIndex, giSine
  Place aBell, p7
endin

; Surf. p4 = level in dB, p5 = highest cutoff in hertz, p6 = pan
instr 4
  kSwell linseg 0, p3 * 0.4, 1, p3 * 0.6, 0
  aNoise rand ampdbfs(p4)
  aWave butterlp aNoise, 200 + kSwell * p5
  if p3 < 4 goto dry
  aWave butterhp aWave, 80
dry:
  Place aWave * kSwell, p6
endin

; Gull. p4 = level in dB, p5 = first and p6 = last frequency in hertz, p7 = pan
instr 5
  kGlide expseg p5, p3 * 0.2, p5 * 1.25, p3 * 0.8, p6
  kRasp randi 0.04, 60
  aEnv linen ampdbfs(p4), 0.03, p3, p3 * 0.5
  aCry oscili aEnv, kGlide * (1 + kRasp), giReed
  aCry butterbp aCry, 2400, 1600
  Place aCry, p7
endin

; Reverb. It has the highest number, so that it runs last.
instr 99
  aL, aR reverbsc gaLeft, gaRight, 0.88, 7000
  outs aL, aR
  clear gaLeft, gaRight
endin
</CsInstruments>
<CsScore>
; Part one: the water draws back
t 0 66 24 58
i 99 0 30

;   start dur  dB   pitch
i 1 0     12   -22  6.02
i 1 12    .    .    6.00
i 1 4     8    -26  6.09
i 1 16    .    .    6.07

;   start dur  dB   cutoff pan
i 4 0     7    -24  1800   0.3
i 4 6     8    -26  1500   0.7
i 4 13    6    -28  1200   0.4
i 4 18    7    -30  900    0.6

;   start dur  dB   pitch  pan
i 2 2     1    -14  8.02   0.4
i 2 +     .    .    8.05   0.45
i 2 +     2    -12  8.09   0.5
i 2 +     1    -15  8.07   0.55
i 2 +     .    .    8.05   0.6
i 2 +     3    -13  8.04   0.5
i 2 12    1    -14  8.00   0.4
i 2 +     .    .    8.04   0.45
i 2 +     2    -12  8.07   0.5
i 2 +     1    -15  8.05   0.55
i 2 +     .    .    8.04   0.6
i 2 +     4    -13  8.02   0.5
s

; Part two: the buoy rings over the flats
t 0 72
i 99 0 28
i 1 0     10   -24  5.10
i 1 10    14   -23  5.09

;   start dur  dB   pitch  index pan
i 3 0     6    -16  9.02   5     0.2
i 3 3     .    -18  8.09   4     0.8
i 3 6     .    -17  9.05   5     0.3
i 3 9     .    -19  9.00   3     0.7
i 3 12    8    -15  9.04   6     0.5
i 3 18    6    -20  8.09   3     0.4

; The string answers, louder with each note
i 2 4     0.5  -22  7.10   0.3
i 2 +     .    <    8.02   0.35
i 2 +     .    <    8.05   0.4
i 2 +     .    <    8.10   0.5
i 2 +     2    -11  9.02   0.6
i 2 14    0.5  -22  7.09   0.7
i 2 +     .    <    8.01   0.65
i 2 +     .    <    8.04   0.6
i 2 +     .    <    8.09   0.5
i 2 +     3    -11  9.01   0.4
s

; Part three: gulls come down to feed
t 0 84
i 99 0 22
i 1 0     18   -26  6.05
i 4 0     9    -32  700    0.5
i 4 9     9    -33  600    0.4

;   start dur  dB   first last pan
i 5 1     0.6  -20  1400  950  0.15
i 5 ^+0.8 .    -22  1350  900  0.2
i 5 ^+0.7 0.9  -24  1300  820  0.25
i 5 5     0.5  -19  1550  1050 0.85
i 5 ^+0.6 .    .    1500  1000 0.8
i 5 ^+0.6 .    -21  1450  980  0.75
i 5 ^+0.9 1.2  -25  1380  800  0.7
i 5 11    0.7  -18  1480  990  0.4
i 5 11.3  0.6  -21  1620  1100 0.6
i 5 12.2  0.8  -23  1420  900  0.35
i 5 15    1.4  -28  1250  760  0.1

; The string picks its way between them
i 2 3     0.5  -18  8.05   0.5
i 2 +     .    .    8.09   .
i 2 +     1    -16  9.00   .
i 2 8.5   0.5  -18  8.07   0.55
i 2 +     .    .    8.10   .
i 2 +     1.5  -15  9.02   .
i 2 13.5  0.5  -19  9.00   0.45
i 2 +     .    .    8.09   .
i 2 +     3    -17  8.04   .
s

; Part four: the tide turns
t 0 60 16 76 26 50
i 99 0 34
i 1 0     26   -21  6.02
i 1 6     20   -25  6.09
i 1 12    14   -27  7.06

i 4 0     6    -30  900    0.6
i 4 5     6    -27  1400   0.3
i 4 10    7    -24  2000   0.7
i 4 16    10   -20  2800   0.5

i 2 2     1    -14  8.02   0.4
i 2 +     .    .    8.06   0.45
i 2 +     2    -12  8.09   0.5
i 2 +     1    -13  8.11   0.55
i 2 +     .    .    8.09   0.6
i 2 +     2    -12  8.06   0.5
i 2 +     1    -14  8.07   0.45
i 2 +     .    .    8.04   0.4
i 2 +     6    -11  8.02   0.5

; One last stroke, left to die away
i 3 20    12   -14  9.02   7     0.5
e
</CsScore>
</CsoundSynthesizer>
