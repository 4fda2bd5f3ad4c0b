from .errors import InputError as InputError
from .formula.claim import Claim as Claim
from .search.result import Result as Result
from .search.result import Verdict as Verdict
