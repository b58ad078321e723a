"""nutpie on a PyMC model: four chains of 1,000 draws after its default warm-up."""

from functools import lru_cache

import nutpie
import pymc as pm
from threadpoolctl import threadpool_limits

from design import load
from posterior import Language, linear_outputs, outcome, summarise
from protocol import Answer, Job, clock, serve

PYMC = Language(lambda name, sd, shape: pm.Normal(name, 0, sd, shape=shape), pm.math.sigmoid)


@lru_cache(maxsize=1)
def compiled(model: str, train: str, test: str, family: str) -> tuple[object, list[str]]:
    data = load(train, test, family)
    with pm.Model() as built:
        eta = linear_outputs(model, data, PYMC)
        if family == "gaussian":
            pm.Normal("y", eta, pm.HalfCauchy("sigma", 1), observed=outcome(data))
        else:
            likelihood = pm.Bernoulli if family == "binomial" else pm.Categorical
            likelihood("y", logit_p=eta, observed=outcome(data))
    return nutpie.compile_pymc_model(built), [variable.name for variable in built.free_RVs]


def answer(job: Job) -> Answer:
    model, names = compiled(job.model, job.train, job.test, job.family)
    # The chains already fill the cores.
    with threadpool_limits(1), clock():
        trace = nutpie.sample(
            model,
            chains=4,
            cores=job.threads,
            seed=job.seed,
            progress_bar=False,
            adaptation=job.solver,
        )
    draws = {name: trace.posterior[name].to_numpy() for name in names}
    return summarise(job.model, load(job.train, job.test, job.family), draws)


if __name__ == "__main__":
    serve(answer, "nutpie", "pymc", "arviz")
