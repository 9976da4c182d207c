NAME = "club.pgn"
MOVES = (
    "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 9. h3 Nb8 10. d4 Nbd7\n"
    "11. Nbd2 Bb7 12. Bc2 Re8 13. Nf1 Bf8 14. Ng3 g6 15. a4 c5 16. d5 c4 17. Bg5 h6 18. Be3 Nc5 19. Qd2 h5"
)


def write(records: list[tuple[int, int]]) -> str:
    tags = '[Event "Club night"]\n[Round "{}"]\n[White "Arden"]\n[Black "Brook"]\n[Result "*"]\n\n'
    return "".join(f"{tags.format(key)}{MOVES} {{{value} seconds left}} *\n\n" for key, value in records)
