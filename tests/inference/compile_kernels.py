"""For test_triton.py: make the launches that fits make, and compile each for a card instead of running it."""

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.runtime.jit import JITFunction, mangle_type

import differentia
from differentia.inference.data import Batcher
from differentia.inference.likelihoods.chain import expect_on_gpu
from differentia.inference.runtime import Runtime
from differentia.inference.sweep.protocol import Factors, Sweep
from differentia.inference.sweep.triton_backend import TritonSweeper
from differentia.models import AspectChain, Rows, Topics, aspect_chances, choose_roles


def compile_instead(kernel, *arguments, grid, warmup, **options):
    constants = {name: options.pop(name) for name in kernel.arg_names if name in options}
    types = dict(zip(kernel.arg_names, map(mangle_type, arguments), strict=False))
    aligned = {(i,): [["tt.divisibility", 16]] for i, given in enumerate(arguments) if torch.is_tensor(given)}
    source = ASTSource(kernel, types | dict.fromkeys(constants, "constexpr"), constants, aligned)
    for capability in capabilities:
        built = triton.compile(source, GPUTarget("cuda", capability, 32), options)
        print(kernel.__name__, f"sm_{capability}", len(built.asm["cubin"]))


JITFunction.run = compile_instead
cpu = torch.device("cpu")
data = Batcher(differentia.read({"a": ["The cats purr."], "b": ["The dogs bark."]}), cpu).batch()
for width, collapsed, rows, capabilities in (20, True, 1, [80]), (100, True, 3, [90]), (5, False, 0, [80]):  # noqa: B007
    components = [Topics(1, torch.ones(2, width), torch.ones(width, data.num_words))]
    components += [Rows(1, torch.ones(data.num_words))] * rows
    factors = [Factors(c.weights(2), c.weights(2), c.by_cell(c.table), c.weights(2)[:1]) for c in components]
    TritonSweeper(data.counts, components, collapsed, Runtime(cpu, draws_topics=True)).sweep(
        factors, None, Sweep(score=True)
    )
capabilities, text = [80, 90], data.sentences
chain = AspectChain(
    text, choose_roles(8, text.lexicon), aspect_chances(torch.ones(29, 8)), torch.ones(8, data.num_words)
)
expect_on_gpu(chain, chain.term_table())
