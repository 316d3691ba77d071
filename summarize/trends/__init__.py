"""What rises, falls, is new or has peaked along an ordered field.

`periods` puts the documents in order, `significance` tests every term, `slopes` measures those that pass, and
`assemble` lists them with their `examples`.
"""

from .assemble import find_trends
from .periods import Periods, periods_of

__all__ = ["Periods", "find_trends", "periods_of"]
