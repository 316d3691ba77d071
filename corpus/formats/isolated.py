"""Read papers and bibliographies in separate processes, so that a parser that hangs or crashes costs one file."""

from collections.abc import Iterator, Sequence

from ..assembly.workers import Failure, map_in_processes, usable_cores
from ..documents import Document, Skipped
from ..errors import InputError
from . import limits
from .file import InputFile
from .latex.files import included_parts
from .registry import Format

Job = tuple[InputFile, Format]
Outcome = tuple[list[Document | Skipped], list[str]]  # at least one item, and the notices about the file
_MAX_PROCESSES = 16


def read_files(jobs: Sequence[Job]) -> Iterator[Outcome]:
    """Yield what each file holds, in order."""
    parts = included_parts(file.path for file, _ in jobs)
    outcomes = map_in_processes(
        read_file,
        jobs,
        processes=min(usable_cores(), _MAX_PROCESSES, len(jobs)),
        seconds=lambda job: limits.seconds_for(job[0].path),
        memory=limits.MAX_WORKER_BYTES,
        ahead=16,  # one long file should not leave the other processes idle
    )
    for (file, _), outcome in zip(jobs, outcomes, strict=True):
        if file.path in parts:
            yield [Skipped(str(file.path), f"read as part of {parts[file.path].name}")], []
        elif isinstance(outcome, Failure):
            yield [Skipped(str(file.path), f"reading it {outcome.reason}")], []
        else:
            yield outcome


def read_file(job: Job) -> Outcome:
    """Read one file in this process. Any failure becomes the reason why it is skipped."""
    file, format = job
    try:
        limits.check_size(file.path)
        return list(format.read(file)) or [Skipped(str(file.path), "holds no records")], file.notices
    except InputError as error:
        reason = str(error).removeprefix(f"{file.path}: ")
    except OSError as error:
        reason = f"cannot be read: {error.strerror or error}"
    except MemoryError:
        reason = f"needs more memory than the limit of {limits.megabytes(limits.MAX_WORKER_BYTES)}"
    except RecursionError:
        reason = limits.TOO_DEEP
    except ImportError:
        raise  # a broken installation is not the file's fault
    except Exception as error:  # parsers fail on damaged files in ways that they do not document
        reason = f"cannot be parsed ({type(error).__name__}: {error})"
    return [Skipped(str(file.path), reason)], file.notices
