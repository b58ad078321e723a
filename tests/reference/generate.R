# Writes values.json and the small derived tables beside it. From the repository's root:
#
#     Rscript tests/reference/generate.R target/release/bifocal
#
# Each entry holds a command line and what R makes of the same model, shaped like the command's JSON.
# The binary only supplies the draws that the loo package is run on.

suppressMessages({library(splines); library(sandwich); library(glmnet); library(brglm2); library(nnet)})
binary <- commandArgs(TRUE)[1]
here <- function(name) file.path("tests/reference", name)
values <- list()
add <- function(name, command, ..., predict = NULL)
  values[[name]] <<- c(list(command = command), predict = predict, list(expected = list(...)))

# Tables. Levels are in byte order and start with "=", so that R names its columns as bifocal does.

read <- function(path) {
  table <- read.csv(path)
  for (name in names(Filter(is.character, table)))
    table[[name]] <- factor(paste0("=", table[[name]]), paste0("=", sort(unique(table[[name]]), method = "radix")))
  table
}
derive <- function(name, table) { write.csv(table, here(name), row.names = FALSE, quote = FALSE); read(here(name)) }
titanic <- read("data/titanic.csv"); iris <- read("data/iris.csv")
diabetes <- read("data/diabetes.csv"); looms <- read("data/warpbreaks.csv")
deaths <- derive("deaths.csv", aggregate(cbind(deaths = survived == "no", aboard = 1) ~ class + sex + age, read.csv("data/titanic.csv"), sum))
setosa <- derive("setosa.csv", data.frame(iris[1:2], setosa = as.integer(iris$species == "=setosa")))
# The last two patients lie outside the range of the training rows.
patients <- derive("patients.csv", data.frame(age = c(25, 50, 61, 15, 90), sex = c(1, 2, 2, 1, 2),
  bmi = c(21, 27.5, 33, 16, 48), bp = c(80, 95, 112, 55, 150), hdl = c(60, 45, 38, 105, 18), ltg = c(4, 4.6, 5.2, 3, 6.5)))

# Rows of coefficients.

term_names <- function(names) sub("(Intercept)", "intercept", names, fixed = TRUE)
class_names <- function(y) sub("=", "", levels(y))
rows <- function(estimate, ...) data.frame(term = term_names(names(estimate)), estimate, ..., row.names = NULL)
wald <- function(estimate, error, df = Inf, level = 0.95) {
  reach <- qt((1 + level) / 2, df) * error
  rows(estimate, std_error = error, conf_low = estimate - reach, conf_high = estimate + reach,
       p_value = 2 * pt(-abs(estimate / error), df))
}
freedom <- function(fit) if (inherits(fit, "glm")) Inf else df.residual(fit)
table_of <- function(fit, covariance = vcov(fit), df = freedom(fit), ...) wald(coef(fit), sqrt(diag(covariance)), df, ...)
by_class <- function(estimates) setNames(c(t(estimates)), rep(colnames(estimates), nrow(estimates)))
with_classes <- function(table, classes) cbind(table, class = rep(classes, each = nrow(table) / length(classes)))
ratios <- function(table) with(table[table$term != "intercept", ],
  data.frame(term, estimate = exp(estimate), conf_low = exp(conf_low), conf_high = exp(conf_high)))

# Maximum likelihood. glm's covariance lags one step behind its estimate, so it is started again from there.

tight <- glm.control(epsilon = 1e-13, maxit = 200)
exact_glm <- function(formula, family, data) {
  start <- coef(glm(formula, family, data, control = tight))
  do.call(glm, list(formula, family, data, start = start, control = tight))
}
exact_multinom <- function(formula, data) multinom(formula, data, reltol = 1e-16, abstol = 0, maxit = 10000, Hess = TRUE, trace = FALSE)
add_fit <- function(name, command, fit, ..., table = table_of(fit))
  add(name, command, method = "mle", coefficients = table, log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit), ...)

linear <- lm(progression ~ ., diabetes)
logistic <- exact_glm(survived ~ ., binomial, titanic)
counts <- exact_glm(breaks ~ ., poisson, looms)
softmax <- exact_multinom(class ~ sex + survived, titanic)
rates <- exact_glm(deaths ~ class + sex + age + offset(log(aboard)), poisson, deaths)
LINEAR <- "fit diabetes.csv -t progression"
LOGISTIC <- "fit titanic.csv -t survived"
COUNTS <- "fit warpbreaks.csv -t breaks --family poisson"
SOFTMAX <- "fit titanic.csv --formula 'class ~ sex + survived'"
RATES <- "fit deaths.csv --family poisson --formula 'deaths ~ class + sex + age + offset(log(aboard))'"

add_fit("lm", LINEAR, linear, sigma = sigma(linear),
        train = list(r_squared = summary(linear)$r.squared, mse = mean(resid(linear)^2), mae = mean(abs(resid(linear)))))
add_fit("logistic", LOGISTIC, logistic, ratios = list(name = "odds ratio", rows = ratios(table_of(logistic))))
add_fit("poisson", COUNTS, counts, ratios = list(name = "rate ratio", rows = ratios(table_of(counts))))
add_fit("poisson_with_offset", RATES, rates)
add_fit("multinom", SOFTMAX, softmax,
        table = with_classes(wald(by_class(coef(softmax)), sqrt(diag(vcov(softmax)))), class_names(titanic$class)[-1])[-6])
add("other_level", paste(LINEAR, "--level 0.8"), coefficients = table_of(linear, level = 0.8))
add_fit("lm_without_intercept", "fit diabetes.csv --formula 'progression ~ bmi + bp - 1'", lm(progression ~ bmi + bp - 1, diabetes))

# Formulas.

CURVES <- "progression ~ poly(bmi, 2) + ns(age, 3) + log(bp) * ltg + hdl"
curves <- lm(as.formula(CURVES), diabetes)
CURVES <- sprintf("fit diabetes.csv --formula '%s'", CURVES)
add_fit("poly_ns_log_and_interaction", CURVES, curves)
add_fit("reference_level", "fit titanic.csv --formula 'survived ~ relevel(class, \"crew\") * sex + age'",
        exact_glm(survived ~ class * sex + age, binomial, transform(titanic, class = relevel(class, "=crew"))))

# Likelihood-ratio tests.

term_tests <- function(fit) {
  dropped <- drop1(fit, test = if (inherits(fit, "glm")) "Chisq" else "F")[-1, ]
  statistic <- if (is.null(dropped$LRT)) nobs(fit) * log(dropped$RSS / deviance(fit)) else dropped$LRT
  data.frame(term = rownames(dropped), df = dropped$Df, statistic, p_value = dropped[[ncol(dropped)]])
}
add("term_tests_linear", paste(LINEAR, "--term-tests"), term_tests = term_tests(linear))
add("term_tests_logistic", paste(LOGISTIC, "--term-tests"), term_tests = term_tests(logistic))
add("term_tests_with_offset", paste(RATES, "--term-tests"), term_tests = term_tests(rates))
statistic <- sapply(c(class ~ survived, class ~ sex), function(f) deviance(exact_multinom(f, titanic))) - deviance(softmax)
add("term_tests_multinomial", paste(SOFTMAX, "--term-tests"),
    term_tests = data.frame(term = c("sex", "survived"), df = 3, statistic, p_value = pchisq(statistic, 3, lower.tail = FALSE)))

# Profile intervals. MASS interpolates a grid, so each limit is solved for and then checked against it.

limits <- function(fall, estimate, error) sapply(c(-1, 1), function(side) {
  excess <- function(distance) fall(estimate + side * distance) - qchisq(0.95, 1)
  estimate + side * uniroot(excess, c(0, 2 * error), extendInt = "upX", tol = 1e-11)$root
})
profiled <- function(fit) {
  x <- model.matrix(fit); offset <- if (is.null(fit$offset)) 0 else fit$offset
  ends <- t(sapply(seq_len(ncol(x)), function(j) {
    fall <- function(value) glm.fit(x[, -j], fit$y, offset = offset + value * x[, j], family = family(fit), control = tight)$deviance - deviance(fit)
    limits(fall, coef(fit)[[j]], sqrt(vcov(fit)[j, j]))
  }))
  stopifnot(abs(ends - suppressMessages(MASS:::confint.glm(fit))) < 1e-3)
  rows(coef(fit), conf_low = ends[, 1], conf_high = ends[, 2])
}
add("profile_logistic", paste(LOGISTIC, "--profile"), coefficients = profiled(logistic), ratios = list(rows = ratios(profiled(logistic))))
add("profile_with_offset", paste(RATES, "--profile"), coefficients = profiled(rates))

# Sandwich errors.

fits <- list(linear = list(LINEAR, linear), logistic = list(LOGISTIC, logistic), poisson = list(COUNTS, counts))
for (name in names(fits)) for (kind in c("hc0", "hc1", "hc3")) {
  fit <- fits[[name]][[2]]
  add(paste0(kind, "_", name), paste(fits[[name]][[1]], "--se", kind), coefficients = table_of(fit, vcovHC(fit, toupper(kind))))
}
fit <- lm(progression ~ bmi + bp + sex, diabetes)
add("clustered_linear", "fit diabetes.csv --formula 'progression ~ bmi + bp + sex' --cluster age",
    coefficients = table_of(fit, vcovCL(fit, diabetes$age), df = length(unique(diabetes$age)) - 1))
fit <- exact_glm(I(sex == 2) ~ hdl + bp, binomial, diabetes)
add("clustered_logistic", "fit diabetes.csv --formula 'sex ~ hdl + bp' --cluster age", coefficients = table_of(fit, vcovCL(fit, diabetes$age)))
add("clustered_logistic_hc1", "fit diabetes.csv --formula 'sex ~ hdl + bp' --cluster age --se hc1",
    coefficients = table_of(fit, vcovCL(fit, diabetes$age, type = "HC1")))

# Firth's fit by brglm2. Its intervals and tests come from maximising the penalised likelihood as it is defined.

set.seed(1)
penalised <- function(x, y) function(beta) {
  eta <- cbind(0, x %*% matrix(beta, ncol(x)))
  p <- exp(eta - apply(eta, 1, max)); p <- p / rowSums(p)
  block <- function(a, b) crossprod(x, x * p[, a] * if (a == b) rowSums(p[, -a, drop = FALSE]) else -p[, b])
  information <- do.call(rbind, lapply(2:ncol(p), function(a) do.call(cbind, lapply(2:ncol(p), block, a = a))))
  max(sum(log(p[cbind(seq_along(y), as.integer(y))])) + determinant(information)$modulus / 2, -1e10, na.rm = TRUE)
}
firth_table <- function(x, y, estimate, covariance) {
  objective <- penalised(x, y)
  tests <- sapply(seq_along(estimate), function(j) {
    along <- covariance[, j] / covariance[j, j]
    across <- t(chol((covariance - outer(along, covariance[j, ]))[-j, -j]))
    climb <- function(value, start) {
      at <- function(z) { beta <- estimate + along * (value - estimate[j]); beta[-j] <- beta[-j] + across %*% z; beta }
      search <- function(z) optim(z, function(z) -objective(at(z)), method = "BFGS", control = list(reltol = 1e-15, maxit = 500, ndeps = rep(1e-5, length(z))))
      search(search(start)$par)
    }
    fall <- function(value, start = 0 * estimate[-j]) 2 * (objective(estimate) + climb(value, start)$value)
    # The penalised likelihood can have several peaks, so scattered starts look for the highest.
    highest <- function(value) {
      peaks <- lapply(0:12 / 3, function(sd) climb(value, rnorm(length(estimate) - 1, sd = sd)))
      peaks[[which.min(sapply(peaks, `[[`, "value"))]]$par
    }
    ends <- sapply(limits(fall, estimate[[j]], sqrt(covariance[j, j])), function(end) {
      while (fall(end, start <- highest(end)) < qchisq(0.95, 1) - 1e-7) {
        excess <- function(step) fall(end + step * (end - estimate[[j]]), start) - qchisq(0.95, 1)
        end <- end + uniroot(excess, c(0, 0.1), extendInt = "upX", tol = 1e-12)$root * (end - estimate[[j]])
      }
      end
    })
    c(ends, pchisq(fall(0, highest(0)), 1, lower.tail = FALSE))
  })
  rows(estimate, std_error = sqrt(diag(covariance)), conf_low = tests[1, ], conf_high = tests[2, ], p_value = tests[3, ])
}
fit <- glm(setosa ~ ., binomial, setosa, method = "brglmFit", type = "AS_mean", epsilon = 1e-12, maxit = 5000)
add("firth_binomial", "fit setosa.csv -t setosa", method = "firth",
    coefficients = firth_table(model.matrix(fit), factor(setosa$setosa), coef(fit), vcov(fit)))
fit <- brmultinom(species ~ sepal_length + sepal_width, iris, type = "AS_mean", epsilon = 1e-12, maxit = 5000)
stopifnot(fit$converged)
add("firth_multinomial", "fit iris.csv --formula 'species ~ sepal_length + sepal_width'", method = "firth",
    coefficients = with_classes(firth_table(model.matrix(~ sepal_length + sepal_width, iris), iris$species, by_class(coef(fit)), vcov(fit)),
                                class_names(iris$species)[-1]))

# The lasso by glmnet.

lasso <- function(formula, data, family, lambda) {
  x <- model.matrix(formula, data)[, -1]; y <- model.response(model.frame(formula, data))
  path <- coef(glmnet(x, y, family, lambda = lambda * c(4, 2, 1), thresh = 1e-24, maxit = 1e8))
  if (family != "multinomial") return(rows(path[, 3]))
  contrasts <- t(sapply(path[-1], function(class) class[, 3] - path[[1]][, 3]))
  colnames(contrasts)[1] <- "intercept"
  with_classes(rows(by_class(contrasts)), class_names(y)[-1])
}
add("lasso_linear", paste(LINEAR, "--method lasso --lambda 2"), coefficients = lasso(progression ~ ., diabetes, "gaussian", 2))
add("lasso_binomial", "fit diabetes.csv -t sex --method lasso --lambda 0.02", coefficients = lasso(factor(sex) ~ ., diabetes, "binomial", 0.02))
add("lasso_with_categories", paste(LOGISTIC, "--method lasso --lambda 0.01"), coefficients = lasso(survived ~ ., titanic, "binomial", 0.01))
add("lasso_multinomial", "fit iris.csv -t species --method lasso --lambda 0.02", coefficients = lasso(species ~ ., iris, "multinomial", 0.02))
add("lasso_poisson", paste(COUNTS, "--method lasso --lambda 1"), coefficients = lasso(breaks ~ ., looms, "poisson", 1))

# Predictions.

new <- predict(curves, patients, interval = "prediction")
add("prediction_intervals", CURVES, predict = "patients.csv", predictions = data.frame(prediction = new[, 1], lower = new[, 2], upper = new[, 3], row.names = NULL))
new <- predict(logistic, deaths, se.fit = TRUE)
add("probability_intervals", LOGISTIC, predict = "deaths.csv", predictions = lapply(seq_along(new$fit), function(row) {
  p <- plogis(new$fit[[row]] + qnorm(c(0.5, 0.025, 0.975)) * new$se.fit[[row]])
  list(probabilities = list(yes = p[1]), lower = p[2], upper = p[3])
}))
add("predictions_with_offset", RATES, predict = "deaths.csv", predictions = data.frame(prediction = unname(fitted(rates))))

# Average marginal effects, with errors by the delta method.

effects <- function(fit, data, response, estimate = coef(fit)) {
  matrix_at <- function(name, value) { data[[name]][] <- value; model.matrix(delete.response(terms(fit)), data) }
  changes <- list()
  for (name in all.vars(delete.response(terms(fit)))) {
    x <- data[[name]]
    if (is.factor(x)) for (level in levels(x)[-1]) changes[[paste0(name, level)]] <- list(matrix_at(name, level), matrix_at(name, levels(x)[1]), 1)
    else { h <- 1e-4 * sd(x); changes[[name]] <- list(matrix_at(name, x + h), matrix_at(name, x - h), 2 * h) }
  }
  average <- function(beta) sapply(changes, function(change) mean(response(change[[1]], beta) - response(change[[2]], beta)) / change[[3]])
  slopes <- numDeriv::jacobian(average, estimate, method = "complex")
  wald(average(estimate), sqrt(diag(slopes %*% vcov(fit) %*% t(slopes))), if (inherits(fit, "lm")) freedom(fit) else Inf)[1:5]
}
expit <- function(x, beta) 1 / (1 + exp(-x %*% beta))
add("effects_through_curves", paste(CURVES, "--effects"), marginal_effects = effects(curves, diabetes, `%*%`))
add("effects_of_categories", "fit titanic.csv --formula 'survived ~ class * sex + age' --effects",
    marginal_effects = effects(exact_glm(survived ~ class * sex + age, binomial, titanic), titanic, expit))
add("effects_on_a_probability", "fit diabetes.csv --formula 'sex ~ hdl * bmi + log(bp)' --effects",
    marginal_effects = effects(exact_glm(I(sex == 2) ~ hdl * bmi + log(bp), binomial, diabetes), diabetes, expit))
add("effects_on_a_count", paste(COUNTS, "--effects"), marginal_effects = effects(counts, looms, function(x, beta) exp(x %*% beta)))
share <- function(class) function(x, beta) { odds <- exp(cbind(0, x %*% matrix(beta, ncol(x)))); odds[, class] / rowSums(odds) }
add("effects_on_many_classes", paste(SOFTMAX, "--effects"), marginal_effects = with_classes(
  do.call(rbind, lapply(1:4, function(class) effects(softmax, titanic, share(class), by_class(coef(softmax))))), class_names(titanic$class)))

# A prior for one term. Given sigma the posterior is normal in closed form, and sigma is summed over a fine grid.

x <- model.matrix(~ bmi + bp, diabetes); y <- diabetes$progression
given <- rbind(colMeans(x), c(0, 1, 0), c(0, 0, 1))
centre <- c(mean(y), 2, 0); spread <- c(2.5 * sd(y), 0.5, 2.5 * sd(y) / sd(diabetes$bp))
grid <- sapply(seq(45, 90, by = 0.05), function(sigma) {
  precision <- crossprod(x) / sigma^2 + crossprod(given / spread)
  mean <- solve(precision, crossprod(x, y) / sigma^2 + crossprod(given, centre / spread^2))
  evidence <- sum(dnorm(y, x %*% mean, sigma, log = TRUE), dnorm(given %*% mean, centre, spread, log = TRUE)) - determinant(precision)$modulus / 2
  c(evidence + dcauchy(sigma, 0, sd(y), log = TRUE), mean, sigma, diag(solve(precision)) + mean^2, sigma^2)
})
weight <- exp(grid[1, ] - max(grid[1, ])); moments <- c(grid[-1, ] %*% weight) / sum(weight)
add("posterior_under_a_term_prior", "fit diabetes.csv --formula 'progression ~ bmi + bp' --method bayes --prior-term bmi=2,0.5",
    coefficients = rows(setNames(moments[1:4], c(colnames(x), "sigma")), std_error = sqrt(moments[5:8] - moments[1:4]^2)))

x <- model.matrix(logistic); given <- rbind(colMeans(x), diag(ncol(x))[-1, ]); beta <- coef(logistic)
own <- colnames(x) == "sex=male"; centre <- ifelse(own, -1, 0); spread <- ifelse(own, 0.1, 2.5)
for (step in 1:30) {
  p <- c(expit(x, beta))
  score <- crossprod(x, logistic$y - p) - crossprod(given, (given %*% beta - centre) / spread^2)
  beta <- beta + c(solve(crossprod(x, x * p * (1 - p)) + crossprod(given / spread), score))
}
add("mode_under_a_term_prior", paste(LOGISTIC, "--method map --prior-term sex=male=-1,0.1"), coefficients = rows(beta))

# LOO by the loo package on saved draws. bifocal must agree with it closely on those very draws. The tests
# sample afresh, so they get the Monte Carlo error too. The run is short enough for the model to keep every draw.

add_loo <- function(name, command, x, log_density) {
  file <- tempfile(fileext = ".csv")
  command <- paste(command, "--method bayes --loo --chains 8 --draws 500")
  ours <- jsonlite::fromJSON(system(paste("cd data &&", normalizePath(binary), command, "--format json --save-draws", file), intern = TRUE))$loo
  draws <- read.csv(file, check.names = FALSE)
  densities <- log_density(x %*% t(draws[term_names(colnames(x))]), rep(draws$sigma, each = nrow(x)))
  theirs <- loo::loo(t(densities), r_eff = rep(1, nrow(x)))
  figures <- list(elpd = theirs$estimates[[1, 1]], se = theirs$estimates[[1, 2]], p_loo = theirs$estimates[[2, 1]])
  print(rbind(loo = unlist(figures), bifocal = unlist(ours[names(figures)])), digits = 10)
  stopifnot(all.equal(figures, ours[names(figures)], tolerance = 1e-6))
  # Rows share their draws, so the error of the sum is that of each draw's total share of the importance ratios.
  ratios <- exp(-densities)
  influence <- matrix(colSums(ratios / rowMeans(ratios)), ncol = max(draws$.chain))
  add(name, command, loo = figures, mcse = posterior::mcse_mean(influence))
}
add_loo("loo_linear", "fit diabetes.csv --formula 'progression ~ bmi + bp + ltg'", model.matrix(~ bmi + bp + ltg, diabetes),
        function(eta, sigma) matrix(dnorm(diabetes$progression, eta, sigma, log = TRUE), nrow(eta)))
add_loo("loo_logistic", "fit diabetes.csv --formula 'sex ~ hdl + bp'", model.matrix(~ hdl + bp, diabetes),
        function(eta, sigma) plogis(eta * ifelse(diabetes$sex == 2, 1, -1), log.p = TRUE))

packages <- c("MASS", "nnet", "sandwich", "glmnet", "brglm2", "loo", "posterior", "numDeriv")
values$origin <- paste0("R ", getRversion(), " with ", paste(packages, sapply(packages, packageDescription, fields = "Version"), collapse = ", "))
entries <- sapply(values, jsonlite::toJSON, auto_unbox = TRUE, digits = I(12))
writeLines(c("{", paste0('"', names(values), '": ', entries, collapse = ",\n"), "}"), here("values.json"))
