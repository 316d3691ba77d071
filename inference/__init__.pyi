from .fit import fit_story as fit_story
from .options import FitError as FitError
from .options import FitOptions as FitOptions
from .options import Progress as Progress
