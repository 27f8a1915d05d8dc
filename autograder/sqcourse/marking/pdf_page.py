"""Draws one page of a PDF as a JPEG, so that no viewer ever runs a student's file.

It is a process of its own, which a damaged file can crash or hang without harm.
"""

import sys

import pypdfium2

PAST_THE_END = 3
_WIDTH, _MOST_HEIGHT = 1400, 4000


def main(number: int) -> int:
    document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    if number >= len(document):
        return PAST_THE_END
    width, height = document[number].get_size()
    picture = document[number].render(scale=min(_WIDTH / width, _MOST_HEIGHT / height)).to_pil()
    picture.convert("RGB").save(sys.stdout.buffer, "JPEG", quality=85)
    return 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
