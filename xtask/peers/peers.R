# R's peers for `cargo xtask bench`. Jobs come in and events go out as in protocol.py.

PRIOR_SD <- 2.5
CHAINS <- 4

emit <- function(event, ...) {
  cat(jsonlite::toJSON(list(event = event, ...), auto_unbox = TRUE, digits = NA), "\n", sep = "")
  flush(stdout())
}

# Marks the part of a job that is timed.
clock <- function(work) {
  emit("started")
  start <- Sys.time()
  force(work)
  emit("stopped", seconds = as.numeric(Sys.time() - start, units = "secs"))
  work
}

in_byte_order <- function(values) sort(unique(values), method = "radix")

# A CSV pair as matrices in the table's units, with text as indicators against its first level.
load_design <- function(job) {
  parts <- lapply(c(job$train, job$test), data.table::fread, data.table = FALSE)
  table <- do.call(rbind, parts)
  train <- seq_len(nrow(parts[[1]]))
  encode <- function(name) {
    column <- table[[name]]
    if (is.numeric(column)) {
      return(matrix(as.numeric(column), dimnames = list(NULL, name)))
    }
    levels <- in_byte_order(column)[-1]
    matrix(1 * outer(column, levels, "=="), length(column), dimnames = list(NULL, paste0(name, "=", levels)))
  }
  x <- do.call(cbind, lapply(setdiff(names(table), "y"), encode))
  x <- x[, apply(x[train, ], 2, sd) > 0]
  y <- if (job$family == "gaussian") table$y else factor(table$y, in_byte_order(table$y))
  list(x = x[train, ], y = y[train], x_test = x[-train, ], y_test = y[-train])
}

# The columns and the outcome on the scale of bifocal's prior.
standardise <- function(data) {
  spreads <- apply(data$x, 2, function(column) if (all(column %in% 0:1)) 1 else sd(column))
  list(x = scale(data$x, scale = spreads), y = if (is.factor(data$y)) as.integer(data$y) - 1 else drop(scale(data$y)))
}

# Diagnostics and moments, in the table's units, of standardised draws: iteration x chain x term.
summarise <- function(draws, data, scaled) {
  flat <- matrix(draws, ncol = dim(draws)[3])
  slopes <- 1 + seq_len(ncol(data$x))
  flat[, slopes] <- sweep(flat[, slopes], 2, attr(scaled$x, "scaled:scale"), "/")
  flat[, 1] <- flat[, 1] - flat[, slopes] %*% colMeans(data$x)
  if (!is.factor(data$y)) {
    flat <- flat * sd(data$y)
    flat[, 1] <- flat[, 1] + mean(data$y)
  }
  each <- function(statistic) apply(array(flat, dim(draws)), 3, statistic)
  names <- c("intercept", colnames(data$x), "sigma")[seq_len(ncol(flat))]
  list(
    min_ess = min(each(posterior::ess_bulk), each(posterior::ess_tail)),
    max_rhat = max(each(posterior::rhat)),
    quantities = data.frame(name = names, mean = each(mean), sd = each(sd), mcse = each(posterior::mcse_mean))
  )
}

with_rstanarm <- function(job, data) {
  scaled <- standardise(data)
  rows <- data.frame(y = scaled$y, x = I(scaled$x))
  prior <- rstanarm::normal(0, PRIOR_SD)
  fit <- clock(rstanarm::stan_glm(
    y ~ x,
    data = rows, family = job$family, prior = prior, prior_intercept = prior, prior_aux = rstanarm::cauchy(0, 1),
    chains = CHAINS, cores = job$threads, seed = job$seed, refresh = 0, mean_PPD = FALSE
  ))
  summarise(as.array(fit), data, scaled)
}

# Its Gibbs sampler has a vague inverse-gamma prior on the variance, in place of the half-Cauchy.
with_mcmcpack <- function(job, data) {
  scaled <- standardise(data)
  x <- scaled$x
  y <- scaled$y
  chain <- function(seed) {
    if (job$family == "binomial") {
      return(MCMCpack::MCMClogit(y ~ x, B0 = PRIOR_SD^-2, mcmc = 20000, tune = 2.38 / sqrt(ncol(x)), seed = seed))
    }
    draws <- MCMCpack::MCMCregress(y ~ x, B0 = PRIOR_SD^-2, beta.start = 0, burnin = 100, mcmc = 2000, seed = seed)
    draws[, "sigma2"] <- sqrt(draws[, "sigma2"])
    draws
  }
  chains <- clock(parallel::mclapply(CHAINS * job$seed + seq_len(CHAINS), chain, mc.cores = job$threads))
  summarise(aperm(simplify2array(chains), c(1, 3, 2)), data, scaled)
}

# An aliased term has no estimate and is left out.
estimates <- function(names, values) {
  list(quantities = data.frame(name = names, mean = as.vector(values))[!is.na(values), ])
}

with_glm <- function(job, data) {
  x <- cbind(intercept = 1, data$x)
  estimates(colnames(x), clock(glm.fit(x, data$y, family = binomial()))$coefficients)
}

# Firth's fit alone: brglm2 does not check for separation.
with_brglm2 <- function(job, data) {
  x <- data$x
  y <- data$y
  names <- c("intercept", colnames(x))
  if (job$family == "binomial") {
    fit <- clock(glm(y ~ x, family = binomial(), method = brglm2::brglmFit, type = "AS_mean", maxit = 5000))
    return(estimates(names, coef(fit)))
  }
  fit <- clock(brglm2::brmultinom(y ~ x, type = "AS_mean", maxit = 5000))
  estimates(paste0(rep(names, each = nlevels(y) - 1), "[", levels(y)[-1], "]"), as.vector(coef(fit)))
}

with_glmnet <- function(job, data) {
  x <- if (job$sparse) Matrix::Matrix(data$x, sparse = TRUE) else data$x
  set.seed(job$seed)
  fit <- clock(glmnet::cv.glmnet(x, data$y, family = job$family, nfolds = 5))
  fitted <- drop(predict(fit, data$x_test, s = "lambda.min", type = "response"))
  if (job$family == "gaussian") {
    return(list(loss = mean((fitted - data$y_test)^2)))
  }
  probabilities <- if (job$family == "binomial") cbind(1 - fitted, fitted) else fitted
  list(loss = -mean(log(probabilities[cbind(seq_along(data$y_test), as.integer(data$y_test))])))
}

# Each solver bears the name of its package.
SOLVERS <- list(
  rstanarm = with_rstanarm, MCMCpack = with_mcmcpack, stats = with_glm, brglm2 = with_brglm2, glmnet = with_glmnet
)

serve <- function() {
  jobs <- file("stdin", "r")
  loaded <- NULL
  while (length(line <- readLines(jobs, 1)) > 0) {
    job <- jsonlite::fromJSON(line)
    loadNamespace(job$solver)
    if (!identical(loaded, job$train)) {
      data <- load_design(job)
      loaded <- job$train
    }
    blas <- extSoftVersion()[["BLAS"]]
    versions <- list(R = sprintf("%s (BLAS: %s)", getRversion(), file.path(basename(dirname(blas)), basename(blas))))
    if (job$solver != "stats") versions[[job$solver]] <- format(packageVersion(job$solver))
    do.call(emit, c(list("done", versions = versions), SOLVERS[[job$solver]](job, data)))
  }
}

serve()
