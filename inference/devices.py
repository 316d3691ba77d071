"""Which device a fit runs on: one that is there, works, has the memory, and is worth starting."""

import logging
import math
import os
from dataclasses import dataclass

import torch

from .options import FitError

_LEAST_WORK = 5_000_000  # entries x topics in a step; a CPU has finished less before a GPU has started
_BYTES_AN_ENTRY = 48  # the counts and their indexes, beside a sweep's state
_DOCUMENT_COPIES, _TOPIC_COPIES, _GROUP_COPIES = 12, 10, 60  # the most tensors of each shape that a step holds
_GPU_WORKSPACE = 1 << 30
_SMALLEST_BATCH, _LARGEST_BATCH = 64, 1 << 16  # documents; a fit takes 30 steps or more, however large its batches
_log = logging.getLogger("differentia")


@dataclass(frozen=True)
class Demand:
    """The sizes that decide a fit's time and memory."""

    documents: int
    entries: int  # non-zero counts, or the tokens of a story that reads sentences
    words: int
    groups: int
    topics: int  # or aspects
    state: int  # bytes that a sweep keeps for an entry
    processes: int = 1
    batch_size: int | None = None

    @property
    def share(self) -> float:
        """Of the corpus, that one process holds in a step."""
        return min(1, (self.batch_size or math.inf) / max(self.documents, 1)) / self.processes

    def memory(self) -> tuple[float, float]:
        """An estimate in bytes for the built-in stories: the tables of words, and all documents."""
        number = torch.get_default_dtype().itemsize
        tables = number * self.words * (self.topics * _TOPIC_COPIES + self.groups * _GROUP_COPIES)
        by_document = number * self.documents * (self.topics + 2) * _DOCUMENT_COPIES
        return tables, by_document + self.entries * (self.state + _BYTES_AN_ENTRY)


def find_device(name: str) -> torch.device:
    """The device that `name` asks for. "auto" is a CUDA device if there is one, else the CPU."""
    kind, _, number = str(name).partition(":")
    if kind == "auto" and not number:
        kind = "cuda" if torch.cuda.is_available() else "cpu"
    if kind == "cpu" and not number:
        return torch.device("cpu")
    if kind == "mps" and not number:
        if not torch.backends.mps.is_available():
            raise ValueError("device mps needs a Mac with Metal and a torch built for it; use --device cpu")
        return torch.device("mps", 0)
    if kind != "cuda" or (number and not number.isdecimal()):
        raise ValueError(f"there is no device {name!r}; choose from auto, cpu, cuda, cuda:N, mps")
    if not torch.cuda.is_available():
        cause = "no CUDA device is visible" if torch.version.cuda else "this torch was built without CUDA"
        raise ValueError(f"device {name}: {cause}; use --device cpu, or a CUDA build of torch on a machine with a GPU")
    cards, rank = torch.cuda.device_count(), os.environ.get("LOCAL_RANK")
    index = int(number) if number else int(rank) % cards if rank else torch.cuda.current_device()
    if index >= cards:
        raise ValueError(f"device cuda:{index} is absent; choose from cuda:0 to cuda:{cards - 1}")
    return torch.device("cuda", index)


def choose_device(name: str, demand: Demand, method: str) -> str:
    """The device to fit on. What is wrong with one is an error if it was named; "auto" says so and takes the CPU."""
    is_small = demand.entries * demand.share * demand.topics < _LEAST_WORK
    if name == "auto" and is_small and torch.cuda.is_available():
        _log.info("fitting on the CPU, which is quicker for so few words; --device cuda takes the GPU")
        return "cpu"
    device = find_device(name)
    if device.type == "mps" and method == "adam" and torch.__version__ < "2.12":
        raise ValueError(f"adam on mps needs torch 2.12 or later, not {torch.__version__}; use --device cpu")
    if device.type != "cpu" and (fault := _fault_of(device)):
        if name != "auto":
            raise FitError(f"{device} cannot be used: {fault}; install a torch built for it, or use --device cpu")
        _log.warning(f"fitting on the CPU, because {device} cannot be used: {fault}")
        device = torch.device("cpu")
    # `choose_batch_size` makes room on a card, if it may.
    can_batch = device.type == "cuda" and method != "adam" and not demand.batch_size and _largest_batch(device, demand)
    if not can_batch and (shortage := _shortage(device, demand)):
        if name == "auto" and device.type == "cuda":
            _log.warning(f"fitting on the CPU, because {shortage}")
            return choose_device("cpu", demand, method)
        _log.warning(shortage)  # only an estimate, so the fit may try
    if device.type == "cuda":
        _log.info(f"fitting on {device} ({torch.cuda.get_device_name(device)})")
    return "mps" if device.type == "mps" else str(device)


def choose_batch_size(name: str, demand: Demand) -> int | None:
    """A number of documents for each minibatch, if the device is a CUDA card that has room for that and not for all."""
    device = torch.device(name)
    if device.type != "cuda" or not _shortage(device, demand) or not (size := _largest_batch(device, demand)):
        return None
    size = min(size, _LARGEST_BATCH * demand.processes)
    _log.warning(f"fitting in minibatches of {size:,} documents, because the whole corpus does not fit on {device}")
    return size


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or (
        isinstance(error, RuntimeError)
        and any(phrase in str(error) for phrase in ("out of memory", "can't allocate memory", "_ALLOC_FAILED"))
    )


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def _fault_of(device: torch.device) -> str | None:
    """Run a little of what a step does. A card may be visible, and yet busy, or too old or new for this torch."""
    try:
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).digamma().sum().item()
    except RuntimeError as error:
        return first_line(error)
    return None


def _room(device: torch.device) -> float:
    """Bytes for this process, of those that it shares with the others on its machine."""
    neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    if device.type == "cuda":
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        sharing = math.ceil(neighbours / torch.cuda.device_count())
        return torch.cuda.mem_get_info(device)[0] / sharing + cached - _GPU_WORKSPACE
    if device.type == "mps":
        return torch.mps.recommended_max_memory() - _GPU_WORKSPACE
    if not hasattr(os, "sysconf"):
        return math.inf
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / neighbours


def _largest_batch(device: torch.device, demand: Demand) -> int | None:
    """The largest power of two that fits, if it is enough for a minibatch. Two batches are alive at a time."""
    tables, documents = demand.memory()
    fitting = (_room(device) - tables) / max(documents, 1) * demand.documents * demand.processes / 2
    return 1 << int(math.log2(fitting)) if _SMALLEST_BATCH <= fitting < math.inf else None


def _shortage(device: torch.device, demand: Demand) -> str | None:
    tables, documents = demand.memory()
    if (need := tables + documents * demand.share) <= (room := _room(device)):
        return None
    size = _largest_batch(device, demand)
    advice = f"--batch-size {size} would fit" if size else "use fewer --topics or a higher --min-count"
    return f"the fit needs about {_size(need)}, and {device} has {_size(max(room, 0))}; {advice}"


def _size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
