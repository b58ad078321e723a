"""NumPyro's NUTS: four chains of 1,000 draws after 1,000 of warm-up, compiled as one program."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist

from design import load
from posterior import Draws, Language, linear_outputs, outcome, summarise
from protocol import Answer, Job, clock, serve

CHAINS = 4
NUMPYRO = Language(
    lambda name, sd, shape: numpyro.sample(name, dist.Normal(0, sd).expand(shape)), jax.nn.sigmoid
)


def keys(job: Job) -> jax.Array:
    """One key for each chain, in one row for each core."""
    return jax.random.split(jax.random.PRNGKey(job.seed), CHAINS).reshape(job.threads, -1, 2)


@lru_cache(maxsize=1)
def compiled(job: Job) -> Callable[[jax.Array], Draws]:
    numpyro.set_host_device_count(job.threads)
    numpyro.enable_x64()
    data = load(job.train, job.test, job.family)

    def program() -> None:
        eta = linear_outputs(job.model, data, NUMPYRO)
        if job.family == "gaussian":
            likelihood = dist.Normal(eta, numpyro.sample("sigma", dist.HalfCauchy(1)))
        else:
            family = dist.Bernoulli if job.family == "binomial" else dist.Categorical
            likelihood = family(logits=eta)
        numpyro.sample("y", likelihood, obs=outcome(data))

    def chain(key: jax.Array) -> object:
        kernel = numpyro.infer.NUTS(program, dense_mass=job.solver == "dense")
        mcmc = numpyro.infer.MCMC(kernel, num_warmup=1000, num_samples=1000, progress_bar=False)
        mcmc.run(key)
        return mcmc.get_samples()

    on_each_core = jax.pmap(lambda row: jax.lax.map(chain, row))
    sampler: Callable[[jax.Array], Draws] = on_each_core.lower(keys(job)).compile()
    return sampler


def answer(job: Job) -> Answer:
    sampler, seeds = compiled(replace(job, seed=0)), keys(job)
    with clock():
        by_core = jax.block_until_ready(sampler(seeds))
    draws = {name: np.concatenate(np.asarray(value)) for name, value in by_core.items()}
    return summarise(job.model, load(job.train, job.test, job.family), draws)


if __name__ == "__main__":
    serve(answer, "numpyro", "jax", "arviz")
