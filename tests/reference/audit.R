# Writes audit.json: the audits of docs/audit.md, worked out in base R. From the repository's root:
#
#     BIFOCAL_DATA=... Rscript tests/reference/audit.R

bounded <- function(value, ends) list(value = value, lower = ends[1], upper = ends[2])
wilson <- function(hits)
  bounded(mean(hits), suppressWarnings(prop.test(sum(hits), length(hits), correct = FALSE))$conf.int)

# Koopman (1984): the ratios that a score test does not reject.
koopman <- function(a, b) {
  excess <- function(ratio) {
    slope <- function(p) (sum(a) + sum(b)) / p - ratio * sum(!a) / (1 - ratio * p) - sum(!b) / (1 - p)
    p <- uniroot(slope, c(1e-9, min(1, 1 / ratio) - 1e-12), tol = 1e-15)$root
    score <- function(hits, p) (sum(hits) - length(hits) * p)^2 / (length(hits) * p * (1 - p))
    score(a, ratio * p) + score(b, p) - qchisq(0.95, 1)
  }
  ratio <- mean(a) / mean(b)
  bounded(ratio, sapply(c(0.2, 5), function(far) uniroot(excess, sort(ratio * c(1, far)), tol = 1e-13)$root))
}

# `members` has two groups, and `x` is the model's predictors.
audit <- function(column, members, y, p, x, threshold = 0.5) {
  selected <- p > threshold
  reference <- names(which.max(table(members)))
  group <- function(name) {
    inside <- members == name
    figures <- list(group = name, observations = sum(inside), positives = sum(y[inside]),
      selected = sum(selected[inside]), observed_rate = wilson(y[inside]), selection_rate = wilson(selected[inside]),
      false_positive_rate = wilson(selected[inside & !y]), false_negative_rate = wilson(!selected[inside & y]),
      calibration_gap = bounded(mean((p - y)[inside]), t.test((p - y)[inside])$conf.int))
    if (name == reference) return(figures)
    c(figures, list(observed_ratio = koopman(y[inside], y[!inside]),
                    selection_ratio = koopman(selected[inside], selected[!inside])))
  }
  names <- sort(unique(as.character(members)))
  tests <- apply(x, 2, function(values) cor.test(values, as.numeric(members == names[2])))
  r <- sapply(tests, function(test) unname(test$estimate))
  r <- r[sapply(tests, `[[`, "p.value") < 0.05 / ncol(x)]
  # Rounding keeps equal correlations in the order of their columns.
  proxies <- lapply(names(r)[order(-round(abs(r), 12))], function(term)
    list(term = term, group = names[1 + (r[[term]] > 0)], correlation = abs(r[[term]])))
  list(column = column, reference = reference, groups = lapply(names, group), proxies = proxies)
}

titanic <- read.csv("data/titanic.csv")
fit <- glm(survived == "yes" ~ class + age, binomial, titanic, control = list(epsilon = 1e-14))
x <- model.matrix(fit)[, -1]
colnames(x) <- sub("^(class|age)", "\\1=", colnames(x))
values <- list(titanic = list(audit("sex", titanic$sex, fit$y == 1, fitted(fit), x)))

# The posterior mode by Newton's method: each coefficient is Normal(0, 2.5^2), the intercept at the skills' means.
read <- function(name) read.csv(file.path(Sys.getenv("BIFOCAL_DATA"), "resumes", name), check.names = FALSE)[-1]
train <- read("resumes_development.csv"); pilot <- read("resumes_pilot.csv")
protected <- c("Veteran", "Female", "URM", "Disability")
skills <- setdiff(names(train), c("Interview", protected))
centred <- function(table) cbind(1, sweep(as.matrix(table[skills]), 2, colMeans(train[skills])))
x <- centred(train); theta <- numeric(ncol(x))
for (step in 1:50) {
  p <- plogis(drop(x %*% theta))
  theta <- theta + solve(crossprod(x, x * p * (1 - p)) + diag(ncol(x)) / 2.5^2,
                         crossprod(x, train$Interview - p) - theta / 2.5^2)
}
p <- plogis(drop(centred(pilot) %*% theta))
values$resumes <- lapply(protected, function(column) audit(column, pilot[[column]], pilot$Interview == 1, p, pilot[skills]))

values$origin <- paste("R", getRversion())
entries <- sapply(values, jsonlite::toJSON, auto_unbox = TRUE, digits = I(12))
writeLines(c("{", paste0('"', names(values), '": ', entries, collapse = ",\n"), "}"), "tests/reference/audit.json")
