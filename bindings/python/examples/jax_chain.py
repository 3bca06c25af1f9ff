from pathlib import Path

import jax.extend.backend
import jax.numpy as jnp

import ematch

files = Path("examples/stablehlo")
engine = ematch.Engine(
    dialects=files / "stablehlo.dialect", rules=files / "rules.mlir", costs=files / "costs.json"
)
inputs = [jnp.ones((512, 8)), jnp.ones((8, 512)), jnp.ones((512, 4))]
chain = jax.jit(lambda a, b, c: a @ b @ c)

result = engine.optimize(chain.lower(*inputs).compiler_ir())
backend = jax.extend.backend.get_backend()
[output] = backend.compile_and_load(result.text, backend.devices()[:1]).execute(inputs)
print(result.cost_before, "->", result.cost_after, jnp.allclose(output, chain(*inputs)))
