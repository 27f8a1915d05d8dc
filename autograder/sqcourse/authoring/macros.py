"""Expands LaTeX's macros within a limit, and respells what MathJax has and math-core lacks."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

MAX_STEPS = 20_000
"""Tokens read or made for one formula. A macro that calls itself stops here."""

_TOKEN = re.compile(r"\\(?:begin|end) *\{[^{}]{0,30}\}|\\[A-Za-z]+|\\.|#\d|.", re.DOTALL)
_LAYOUT = re.compile(r"\*?\[( *-?[\d.]+ *[a-z]{2} *|[tbc])\]")
_DEFINES = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareMathOperator")
_FONTS = (r"\textbf", r"\textit", r"\texttt", r"\textsf", r"\emph")
_TEXTS = (r"\text", r"\mbox", r"\hbox", r"\textrm", r"\textnormal", r"\textup", *_FONTS)

# JupyterLab numbers no equation, so each environment becomes one that does not.
_ENVIRONMENTS = {
    **dict.fromkeys(["align", "alignat", "alignedat", "flalign", "split"], "aligned"),
    **dict.fromkeys(["equation", "displaymath", "gather", "multline"], "gathered"),
    "eqnarray": "darray",
    "smallmatrix": "matrix",
}
_SIZES = "tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"
_SPELLINGS = {
    **dict.fromkeys(["nonumber", "notag", "hfill", "hfil", *_SIZES.split()], (0, "")),
    **dict.fromkeys(["vspace", "require"], (1, "")),
    **dict.fromkeys(["smash", "mathclap", "mathllap", "mathrlap"], (1, "{#1}")),
    **dict.fromkeys(["dotsc", "dotso"], (0, r"\ldots")),
    **dict.fromkeys(["dotsb", "dotsm", "dotsi"], (0, r"\cdots")),
    **dict.fromkeys(["href", "colorbox"], (2, "{#2}")),
    "substack": (1, r"\begin{subarray}{c}#1\end{subarray}"),
    "cancelto": (2, r"\cancel{#2}^{#1}"),
    "pmb": (1, r"\boldsymbol{#1}"),
    "fbox": (1, r"\boxed{\text{#1}}"),
}


class TooLarge(Exception):
    """A formula that is too long once expanded, or whose definitions are cut short."""


@dataclass(frozen=True)
class _Macro:
    arguments: int
    body: list[str]
    default: list[str] | None = None


class Macros:
    """What one notebook has defined so far. As in Jupyter, that lasts from cell to cell."""

    def __init__(self) -> None:
        self._macros = {f"\\{n}": _Macro(k, _TOKEN.findall(b)) for n, (k, b) in _SPELLINGS.items()}
        self._labels: dict[str, str] = {}
        self._steps, self._tag, self._label = 0, "", ""

    def expanded(self, latex: str) -> str:
        """Raises `TooLarge`."""
        self._steps, self._tag, self._label = 0, "", ""
        try:
            return self._expand(_TOKEN.findall(latex)) + self._row_end()
        except (IndexError, ValueError, RecursionError):
            raise TooLarge from None

    def _expand(self, tokens: Iterable[str]) -> str:
        rest, done = deque(tokens), []
        while rest:
            token = rest.popleft()
            self._spend(1)
            if token == "%":
                while rest and rest.popleft() != "\n":
                    pass
            elif token in self._macros:
                rest.extendleft(reversed(self._body(self._macros[token], rest)))
            elif token in (*_DEFINES, r"\def", r"\gdef", r"\let"):
                self._define(token, rest)
            else:
                done.append(self._respelt(token, rest))
        return "".join(done)

    def _respelt(self, token: str, rest: deque[str]) -> str:
        if token in _TEXTS:
            return self._text(token if token in _FONTS else r"\text", _argument(rest))
        if token == r"\tag":
            ends = ("", "") if _skip(rest, "*") else ("(", ")")
            self._tag = self._text(r"\text", [ends[0], *_argument(rest), ends[1]])
            return ""
        if token in (r"\label", r"\ref", r"\eqref"):
            label = "".join(_argument(rest))
            if token == r"\label":
                self._label = label
                return ""
            return self._labels.get(label) or self._text(r"\text", ["(", *label, ")"])
        if token == r"\\" or token.startswith(r"\begin"):  # math-core would print these options
            option = _LAYOUT.match("".join(islice(rest, 16)))
            if option:
                for _ in option[0]:
                    rest.popleft()
        if found := re.fullmatch(r"\\(begin|end) *\{(\w+)\*?\}", token):
            end, name = found.groups()
            if end == "begin" and name in ("alignat", "alignedat"):
                _argument(rest)
            new = f"\\{end}{{{_ENVIRONMENTS[name]}}}" if name in _ENVIRONMENTS else token
            if end == "end":
                return self._row_end() + new
            return new + "{rcl}" if name == "eqnarray" else new
        if re.fullmatch(r"\\[bB]igg?[lmr]?", token) and _skip(rest, "{"):
            rest.extendleft(reversed(_until(rest, "}")))  # math-core takes no braces here
        if token == r"\hspace":
            _skip(rest, "*")
        if token == r"\mathop" and (operator := _argument(rest)):
            _skip(rest, r"\limits")
            return rf"\mathop{{{self._expand(operator)}}}"
        # A space keeps a command's name apart from a letter that a macro put after it.
        is_joined = token[1:].isalpha() and token[0] == "\\" and bool(rest) and rest[0] != "*"
        if token == r"\\":
            return self._row_end() + token
        return f"{token} " if is_joined else token

    def _row_end(self) -> str:
        self._labels[self._label] = tag = self._tag
        self._tag = self._label = ""
        return rf"\qquad{tag}" if tag else ""

    def _text(self, command: str, tokens: list[str]) -> str:
        """Words, with any maths among them set between them."""
        stretches: list[list[str]] = [[]]
        for token in tokens:
            if token in ("$", r"\(", r"\)"):
                stretches.append([])
            else:
                stretches[-1].append(token)
        self._spend(len(tokens))
        spelt = {"^": r"\^{}", **{sign: f"\\{sign}" for sign in "_&#%"}}
        parts = (
            self._expand(each)
            if n % 2
            else f"{command}{{{''.join(spelt.get(t, t) for t in each)}}}"
            for n, each in enumerate(stretches)
            if each
        )
        return f"{{{''.join(parts)}}}"

    def _define(self, command: str, rest: deque[str]) -> None:
        star = "*" if _skip(rest, "*") else ""
        name = "".join(_argument(rest)).strip()
        if command == r"\let":
            _skip(rest, "=")
            meaning = _argument(rest)
            if meaning != [name]:
                self._macros[name] = self._macros.get("".join(meaning), _Macro(0, meaning))
        elif command == r"\DeclareMathOperator":
            self._macros[name] = _Macro(0, [rf"\operatorname{star}", "{", *_argument(rest), "}"])
        elif command in _DEFINES:
            count, default = int("".join(_option(rest) or "0")), _option(rest)
            self._macros[name] = _Macro(min(count, 9), _argument(rest), default)
        else:
            count = 0
            while _skip(rest, f"#{count + 1}"):
                count += 1
            self._macros[name] = _Macro(count, _argument(rest))

    def _body(self, macro: _Macro, rest: deque[str]) -> list[str]:
        given = [] if macro.default is None else [_option(rest) or macro.default]
        given += [_argument(rest) for _ in range(macro.arguments - len(given))]
        values, body = {f"#{n}": value for n, value in enumerate(given, 1)}, []
        for token in macro.body:
            body += values.get(token, [token])
            self._spend(len(values.get(token, " ")))
        return body

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooLarge


def _skip(rest: deque[str], token: str) -> bool:
    """Take `token` if it comes next."""
    while rest and rest[0].isspace():
        rest.popleft()
    return bool(rest) and rest[0] == token and bool(rest.popleft())


def _argument(rest: deque[str]) -> list[str]:
    return _until(rest, "}") if _skip(rest, "{") else [rest.popleft()]


def _option(rest: deque[str]) -> list[str] | None:
    return _until(rest, "]") if _skip(rest, "[") else None


def _until(rest: deque[str], closer: str) -> list[str]:
    tokens, depth = [], 0
    while (token := rest.popleft()) != closer or depth:
        depth += (token == "{") - (token == "}")
        tokens.append(token)
    return tokens
