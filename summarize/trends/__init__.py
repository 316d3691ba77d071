"""What rises, falls, is new or has peaked along an ordered field.

`periods` puts the documents in order, `terms` counts and quotes the terms, `significance` tests them all, `slopes`
measures those that pass, and `assemble` ranks and lists them.
"""

from .assemble import find_trends
from .periods import Periods, periods_of

__all__ = ["Periods", "find_trends", "periods_of"]
