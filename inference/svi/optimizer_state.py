"""What the optimizers keep between steps: step sizes, Adam's moments and running averages."""

from torch import Tensor


class OptimizerState(dict[str, Tensor]):
    """Tensors that are updated in place. The keys are saved in checkpoints."""

    def tensor(self, name: str, start: Tensor, local: bool = False) -> Tensor:
        """The tensor of this name, which is `start` at first. A `local` one belongs to the batch's documents."""
        return self.setdefault(f"{'local' if local else 'shared'}/{name}", start)

    def forget_local(self) -> None:
        """Keep only what carries over to another batch."""
        for key in [key for key in self if key.startswith("local/")]:
            del self[key]
