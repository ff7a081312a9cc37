"""Column names: how they are matched, and what they say about a column."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from benchbk.errors import InputError, unknown


@lru_cache(maxsize=2**14)
def words(name: str) -> str:
    """A name in lower case without accents or punctuation: "Año_FiscalID" gives "ano fiscal id"."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", bare))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def key(name: str) -> str:
    """What two spellings of one name have in common."""
    return words(name).replace(" ", "") or name.strip()


def clean(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).replace("\ufeff", "").split())


def matches(name: str, columns: Iterable[str]) -> list[str]:
    """The columns of that name: exactly, or else but for case, or else but for punctuation too."""
    columns, name = list(columns), clean(name)
    for form in (str, str.casefold, key):
        if found := [column for column in columns if form(column) == form(name)]:
            return found
    return []


def find(name: str, columns: Iterable[str]) -> str:
    columns = list(columns)
    found = matches(name, columns)
    if not found:
        raise unknown("column", name, columns)
    if len(found) > 1:
        raise InputError(f"the name {name!r} fits {listed(found)}; write it exactly")
    return found[0]


def distinct(names: Iterable[object]) -> list[str]:
    """Clean names. A blank one is called by its position, and a repeated one is numbered."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        base = candidate = clean(name) or f"column {position}"
        copy = 1
        while candidate in taken:
            copy += 1
            candidate = f"{base} ({copy})"
        taken[candidate] = None
    return list(taken)


def listed(names: Iterable[str], most: int = 6) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def says(meaning: re.Pattern[str], name: str) -> bool:
    return bool(meaning.search(words(name)) or meaning.fullmatch(key(name)))


_FIRM_ALONE = (
    "firm|company|corp|corporation|entity|enterprise|borrower|obligor|customer|client|counterparty|issuer"
    "|ticker|organi[sz]ation|empresa|firma|unternehmen|entreprise|societe|azienda"
    "|회사|기업|업체|종목|公司|企业|企業|会社"
)
_FIRM = f"{_FIRM_ALONE}|co|comp|business|debtor|stock|org|거래소|사업자|사업자등록|법인|证券|股票"
_MARK = "id|identifier|code|cod|codigo|key|name|nm|nombre|nom|symbol"
_MARK += "|코드|번호|명|代码|名称|简称|コード|名"
_NUMBER = "no|nr|num|number|numero"
_REGISTERS = (
    "cik|gvkey|l?permno|permco|conm|tic|isin|cusip|sedol|lei|duns|nif|cif|siren|siret|nip"
    "|regon|krs|inn|cnpj|stkcd|orgnr|bvd ?id(?: number)?"
    "|(?:tax|vat|registration) ?(?:id|no|number)|razon social"
)
_YEAR = "year|fyear|yr|fy|ano|anio|anno|annee|jahr|jaar|rok|ejercicio|exercice|geschaftsjahr|год"

FIRM_ID = re.compile(
    rf"^(?:(?:{_FIRM}) ?(?:{_MARK}|{_NUMBER})|(?:{_MARK}) ?(?:of |de )?(?:{_FIRM})"
    rf"|{_REGISTERS}|id|name|nombre)$"
)
FIRM = re.compile(rf"^(?:{_FIRM_ALONE})$")
ANY_ID = re.compile(r"^(?:id|uuid|guid)\b|\b(?:id|uuid|guid|identifier|key|ref|name)$|번호$")
ROW_NUMBER = re.compile(
    rf"^(?:(?:row|record|obs|case|serial|sr|sl|s|line|account|loan) ?)?(?:{_NUMBER})$"
    r"|^(?:row|record|obs|observation|case|serial|index|idx|unnamed \d+|level 0)$"
)
CODE = re.compile(
    r"^(?:cod|code|codigo)\b|\b(?:code|cod|id)$|\b(?:sic|naics|nace|cnae|gics|zip|zipcode|postcode)\b|코드$|代码$"
)
YEAR = re.compile(rf"\b(?:{_YEAR})\b|년도|연도|年度|年份")
PERIOD = re.compile(rf"^(?:(?:fiscal|financial|report|reporting) ?)?(?:{_YEAR}|period|periodo|wave)$")
DATE = re.compile(r"\b(?:date|datadate|dt|fecha|datum|period|month|yyyymm|yyyymmdd|as of)\b|일자|년월|日期")
ORIGIN = re.compile(
    r"found|incorporat|establish|birth|born|\bsince\b|\bipo\b|listing|listed|regist|creat|\bstart|\bopen|built"
    r"|constituc|fundac|grundung|설립|상장|成立"
)
OUTCOME = re.compile(
    r"bankrupt|fail|default|insolven|distress|liquidat|delist|filing|filed|dissol|quiebra|fallid|faillite"
    r"|konkurs|upadl|부도|부실|파산|破产|倒産|банкрот"
)
SURVIVAL = re.compile(r"\b(?:alive|healthy|active|solvent|surviv\w*|good|sound|normal|going concern)\b|정상")
MEASURE = re.compile(
    r"asset|liabilit|sales|revenue|income|profit|debt|equity|capital|cash|employee|staff|amount|turnover"
    r"|\b(?:ratio|score|rank|age|size|value|cost|price|days|count|total|ebit|ebitda|per|to date)\b"
)
