"""What the words in a cell or a value label mean, in English and Korean."""

import re
from collections.abc import Collection

from flows.study.definitions import Code

YES_NO = [("no", "yes"), ("false", "true"), ("n", "y"), ("control", "case")]
YES_NO += [("negative", "positive"), ("absent", "present"), ("censored", "event")]
YES_NO += [("아니오", "예"), ("아니요", "예"), ("없음", "있음"), ("없다", "있다"), ("무", "유")]
YES_NO += [
    ("아니오", "네"),
    ("아니요", "네"),
    ("음성", "양성"),
    ("정상", "환자"),
    ("대조군", "환자군"),
]
MALE_FEMALE = [("male", "female"), ("m", "f"), ("man", "woman"), ("men", "women")]
MALE_FEMALE += [("남", "여"), ("남자", "여자"), ("남성", "여성")]
TRUTH = {word: float(value) for pair in YES_NO for value, word in enumerate(pair)}
SEXES = {word: float(value) for pair in MALE_FEMALE for value, word in enumerate(pair)}
NO_ANSWER = re.compile(
    r"((unknown|missing( value| data)?|refus(ed|al)|declined|(don.?t|do not) know|dk|not sure"
    r"|no (answer|response)|non.?response|not (answered|known|stated|reported|ascertained|measured)"
    r"|(잘 ?)?모름|모르겠다|무응답|미응답|미상|결측치?|(응답 ?)?거부)( or |\W*))+"
)
NOT_ASKED = re.compile(r"not applicable|inapplicable|^n/?a$|skip|비해당|해당 ?(사항 ?)?없")
NO_CASE = re.compile(r"^(no[nt]?|none|never|without|normal|healthy|control|alive)\b|정상|생존|없")


def bare(label: str) -> str:
    """A label without the code that often leads it, as in "9. Unknown"."""
    return re.sub(r"^\(?-?\d+[.):=\s]+(?=\D)", "", label).strip().lower()


def unanswered(labels: dict[Code, str]) -> list[Code]:
    return [code for code, label in labels.items() if NO_ANSWER.fullmatch(bare(label))]


def no_and_yes(words: Collection[str], name: str) -> tuple[str, str] | None:
    """Two words in that order, if they have one, as "no stroke" and "stroke" do."""
    if len(words) != 2:
        return None
    known = YES_NO + (MALE_FEMALE if name == "is_female" else [])
    for no, yes in (tuple(words), tuple(words)[::-1]):
        negation = rf"(no |not |non.?|without |비|미){re.escape(yes)}"
        if (no, yes) in known or re.fullmatch(negation, no) or no == yes.replace("있", "없"):
            return no, yes
    return None
