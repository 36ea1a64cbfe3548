"""The mathematics: models, estimators and fitting. No files, network or interface.

Times are in seconds and the within-trial noise is s = 1 throughout.
"""

from core.circular import CircularDiffusion
from core.diffusion import Diffusion
from core.model import InputError, Trials
from core.race import BallisticRace

__all__ = ["BallisticRace", "CircularDiffusion", "Diffusion", "InputError", "Trials"]
