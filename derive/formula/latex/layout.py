r"""Remove what only affects the look of a formula, and give each symbol one spelling.

What remains of layout is `\\`, `&`, `\quad` for any wide gap and `\,` for a thin space before a bracket.
A word becomes one token: `\mathit{gap}`, `\operatorname{tr}`, or `\text{err}` for any upright text.
"""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise

from derive.formula.latex.text import UNICODE_COMMANDS
from derive.formula.latex.tokens import Stream, Token, Unreadable, braced, check_groups, joined

GAP, ROW, THIN = r"\quad", "\\\\", r"\,"


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_SPELLINGS = {
    r"\le": "leq leqslant leqq", r"\ge": "geq geqslant geqq", r"\ne": "neq", "<": "lt", ">": "gt",
    r"\frac": "dfrac tfrac cfrac nicefrac sfrac", r"\binom": "dbinom tbinom", r"\cdot": "times cdotp",
    r"\{": "lbrace", r"\}": "rbrace", "[": "lbrack", "]": "rbrack", "(": "lparen", ")": "rparen",
    "|": "vert", r"\|": "Vert lVert rVert", r"\ast": "star", "/": "div slash", r"\vee": "lor",
    r"\wedge": "land", r"\to": "longrightarrow",
    r"\hat": "widehat", r"\tilde": "widetilde", r"\bar": "overline widebar", r"\check": "widecheck",
    r"\mathcal": "mathscr", r"\dagger": "dag", GAP: "qquad hfill", ROW: "cr newline",
    r"\coloneqq": "coloneq triangleq", r"\eqqcolon": "eqcolon", r"\mathbb": "mathds mathbbm Bbb",
    r"\lesssim": "lessapprox", r"\gtrsim": "gtrapprox", ":": "colon vcentcolon",
}  # fmt: skip
_SYNONYMS = {old: new for new, names in _SPELLINGS.items() for old in _commands(names)}
_SYNONYMS |= {"−": "-", "–": "-", "∕": "/", "′": "'", "’": "'", "√": r"\sqrt", "‖": r"\|"}
_SYNONYMS |= (
    dict.fromkeys("⇒⟹", r"\implies") | dict.fromkeys("⇐⟸", r"\impliedby") | dict.fromkeys("⇔⟺", r"\iff")
)
_SYNONYMS |= {c: _SYNONYMS.get("\\" + name, "\\" + name) for c, name in UNICODE_COMMANDS.items()}
_PAIRS = {("<", "="): r"\le", (">", "="): r"\ge", ("=", "="): "=", (r"\not", "="): r"\ne"}
_PAIRS |= {(":", "="): r"\coloneqq", ("=", ":"): r"\eqqcolon"}
_THIN = _commands(", ; : > thinspace medspace thickspace enspace") | {"\\ ", "\\\n", "\\\t", "~"}
_IGNORED = {" ", "$", "\u200b", "\ufeff"} | _commands(
    "! / ( ) [ ] nonumber notag displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits qedhere "
    "qed relax allowbreak nobreak negthinspace negmedspace negthickspace mathstrut strut protect xspace "
    "small footnotesize scriptsize normalsize large Large hfil middle bigm Bigm biggm Biggm "
    "big Big bigg Bigg IEEEnonumber IEEEyesnumber IEEEyessubnumber IEEEnosubnumber"
)
_LEFT, _RIGHT = _commands("left mleft bigl Bigl biggl Biggl"), _commands("right mright bigr Bigr biggr Biggr")
_DROPPED_WITH_ARGUMENT = _commands(
    "label tag stepcounter phantom hphantom vphantom vspace mspace color noalign footnote "
    "intertext shortintertext"
)
_DROPPED_WITH_OPTION = _commands("displaybreak MoveEqLeft pagebreak")
# Commands that leave their last argument as it is, with the number of arguments before it.
_WRAPPERS = dict.fromkeys(
    _commands(
        "ensuremath lefteqn boxed mathrel mathbin mathop mathord mathopen mathclose shoveleft shoveright"
    ),
    0,
) | dict.fromkeys(_commands("overset underset stackrel textcolor"), 1)
FIT = r"\derivefit"  # derive's own output wraps a wide formula in it
_WRAPPERS |= {FIT: 0, r"\IEEEeqnarraymulticol": 2}
_TEXTS = _commands("text textrm textnormal textup textsf textsc texttt mbox hbox")
_WORDS = dict.fromkeys(_commands("mathrm mathsf mathtt"), r"\text") | {r"\operatorname": r"\operatorname"}
_WORDS |= dict.fromkeys(_commands("mathit textit emph"), r"\mathit")
_OLD_FONTS = {
    r"\rm": r"\mathrm",
    r"\sf": r"\mathsf",
    r"\it": r"\mathit",
    r"\cal": r"\mathcal",
    r"\bf": r"\mathbf",
}
_INNER_ENVIRONMENTS = {"split": 0, "aligned": 0, "gathered": 0, "multlined": 0, "alignedat": 1, "array": 1}
_SUPERSCRIPTS, _SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "₀₁₂₃₄₅₆₇₈₉"
_ROW_SPACE = re.compile(r"\[[-+\d. ]*(pt|e[xm]|[mc]m|in|\\jot|\\[a-z]*skip[a-z]*) ?\]")
_RELATION = re.compile(
    r"[\s{}&]*(?:[<>=≤≥]|\\(?:[lg]e|[lg]t|ne|asymp|approx|sim|iff|implie|Long|Rightarrow|Left)[a-z]*)[\s{}]*"
)
_CODE = re.compile(r"\(U\+((?!0?D[89A-F][0-9A-F]{2}\))[0-9A-F]{4,5})\)")
_WORD = re.compile(r"(\\[a-z]+)\{(.*)\}", re.DOTALL)


def word_of(token: Token) -> tuple[str, str] | None:
    """The command and text of a word token."""
    match = _WORD.fullmatch(token.text) if token.text[-1] == "}" else None
    return (match[1], match[2]) if match else None


class _Cleaner:
    def __init__(self, tokens: list[Token]) -> None:
        self.stream = Stream(tokens)
        self.kept: list[Token] = []

    def run(self) -> list[Token]:
        while self.stream.pending:
            token = self.stream.pop()
            text = token.text
            if text.isalnum() and text.isascii():
                self.kept.append(token)
            elif text not in _IGNORED:
                self.symbol(Token(_SYNONYMS[text], token.at) if text in _SYNONYMS else token)
        return self.kept

    def symbol(self, token: Token) -> None:
        text, stream, kept = token.text, self.stream, self.kept
        if text == "=" and kept and (pair := _PAIRS.get((kept[-1].text, text))):
            kept[-1] = Token(pair, kept[-1].at)
        elif text == "}" and self.is_idle_group():
            kept.pop()
        elif text in _THIN:
            self.thin_space(token)
        elif text in _LEFT or text in _RIGHT:
            if not stream.skip(".") and _SYNONYMS.get(stream.peek(), stream.peek()) == "|":
                kept.append(Token(r"\lvert" if text in _LEFT else r"\rvert", stream.pop().at))
        elif text == ROW:
            self.row_end(token)
        elif text in _DROPPED_WITH_ARGUMENT or text == r"\hspace":
            stream.skip("*")
            stream.option(token)
            size = joined(stream.argument(token))
            if text == r"\hspace" and not size.startswith("-"):
                kept.append(Token(GAP, token.at))
        elif text in _DROPPED_WITH_OPTION:
            stream.option(token)
        elif text in _WRAPPERS:
            self.wrapper(token)
        elif text in (r"\underbrace", r"\overbrace"):
            inner = stream.argument(token)
            if stream.skip("_") or stream.skip("^"):
                stream.argument(token)
            stream.push(braced(inner, token.at))
        elif text in (r"\begin", r"\end"):
            self.environment(token)
        elif text in _OLD_FONTS and kept and kept[-1].text == "{":
            inner = braced(stream.until("}", token), token.at)
            stream.push([Token(_OLD_FONTS[text], token.at), *inner, Token("}", token.at)])
        elif text in _TEXTS or text in _WORDS:
            self.word(token)
        elif not text.isascii() and len(text) == 1:
            self.pasted(token)
        else:
            kept.append(token)

    def is_idle_group(self) -> bool:
        """Whether the group that now closes is the empty one of `={}&` or `{}+`."""
        before = [token.text for token in self.kept[-2:]]
        is_argument = len(before) == 2 and before[0] in ("^", "_", r"\sqrt", r"\frac", r"\binom")
        return before[-1:] == ["{"] and not is_argument and self.stream.peek() not in ("^", "_")

    def thin_space(self, token: Token) -> None:
        following = self.stream.peek()
        if token.text != THIN and following in _THIN:
            self.kept.append(Token(GAP, token.at))
        elif following in ("(", r"\left") and self.kept and self.kept[-1].text not in (THIN, GAP):
            self.kept.append(Token(THIN, token.at))
        elif following.isdigit() and self.kept and self.kept[-1].text.isdigit():
            groups_thousands = re.fullmatch(r"[0-9]{3}(\D.*)?", joined(self.stream.pending[:-5:-1]))
            if not groups_thousands:
                self.kept.append(Token(THIN, token.at))

    def row_end(self, token: Token) -> None:
        self.kept.append(token)
        self.stream.skip("*")
        if self.stream.peek() == "[" and _ROW_SPACE.match(joined(self.stream.pending[:-30:-1])):
            self.stream.option(token)

    def wrapper(self, token: Token) -> None:
        notes = [joined(self.stream.argument(token)) for _ in range(_WRAPPERS[token.text])]
        inner = self.stream.argument(token)
        if len(notes) == 1 and token.text != r"\textcolor" and not _RELATION.fullmatch(joined(inner)):
            raise Unreadable(f"{token.text} is read only on a relation such as \\le", token.at)
        if joined(inner).strip() == "=" and re.search(r"def|\\Delta|\\triangle", "".join(notes)):
            inner = [Token(r"\coloneqq", token.at)]
        self.stream.push(inner)

    def environment(self, token: Token) -> None:
        name = joined(self.stream.argument(token))
        if name not in _INNER_ENVIRONMENTS:
            self.kept += [Token(f"{token.text} {name}", token.at)]
        elif token.text == r"\begin":
            if re.match(r"\[[tbc]\]", joined(self.stream.pending[:-4:-1])):
                self.stream.option(token)
            for _ in range(_INNER_ENVIRONMENTS[name]):
                self.stream.argument(token)

    def word(self, token: Token) -> None:
        self.stream.skip("*")
        inner = self.stream.argument(token)
        texts = [t.text for t in inner]
        if token.text in _TEXTS and "$" in texts:  # every second stretch is mathematics
            cuts = [-1, *(index for index, text in enumerate(texts) if text == "$"), len(texts)]
            for number, (start, end) in reversed(list(enumerate(pairwise(cuts)))):
                stretch = inner[start + 1 : end]
                self.stream.push(stretch if number % 2 else [token, *braced(stretch, token.at)])
            return
        spaced = "".join(" " if t in _THIN else "_" if t == r"\_" else t for t in texts if t not in "{}")
        content = unicodedata.normalize("NFC", _CODE.sub(lambda code: chr(int(code[1], 16)), spaced))
        command = _WORDS.get(token.text, r"\text")
        if token.text in _WORDS and re.fullmatch(r"\s*\\[A-Za-z]+\s*", content):
            self.stream.push(inner)
        elif content.strip() in (",", ".", ";"):
            self.kept.append(Token(content.strip(), token.at))
        elif content.strip():
            self.kept.append(
                Token(f"{command}{{{content if token.text in _TEXTS else content.strip()}}}", token.at)
            )

    def pasted(self, token: Token) -> None:
        """A character outside ASCII: raised and lowered digits become scripts, and 𝛼 becomes α."""
        for script, members in (("^", _SUPERSCRIPTS), ("_", _SUBSCRIPTS)):
            if token.text in members:
                run = token.text
                while self.stream.pending and self.stream.pending[-1].text in members:
                    run += self.stream.pop().text
                inner = [Token(c, token.at) for c in unicodedata.normalize("NFKC", run)]
                self.stream.push([Token(script, token.at), *braced(inner, token.at)])
                return
        if re.match("MATHEMATICAL ITALIC|MICRO SIGN|PLANCK CONSTANT$", unicodedata.name(token.text, "")):
            self.stream.push([Token(unicodedata.normalize("NFKC", token.text), token.at)])
        else:
            self.kept.append(token)


def without_layout(tokens: list[Token]) -> list[Token]:
    check_groups(tokens)
    return _Cleaner(tokens).run()
