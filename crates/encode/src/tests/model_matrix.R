# Writes model_matrix.txt: Rscript model_matrix.R > model_matrix.txt
# Each formula is followed by its columns: a name, then the values in the 18 training rows and the 3 new ones.
library(splines)
set.seed(1)
d <- data.frame(
  x = c(round(runif(18, 1, 9), 1), 0.2, 5, 12), z = round(rnorm(21), 2),
  g = factor(rep(c("a", "b", "c"), 7)), h = factor(rep(c("u", "u", "u", "v", "v", "v", "u"), 3)), y = 1:21 %% 5
)
line <- function(name, values) cat(name, "\t", paste(values, collapse = " "), "\n", sep = "")
for (name in names(d)) line(name, d[[name]])
for (text in c(
  "y ~ .", "y ~ . - z", "y ~ g * h", "y ~ g:h", "y ~ x:g", "y ~ x * g - x", "y ~ x + g + h - 1", "y ~ 0 + x:g + h",
  "y ~ g / x", "y ~ (x + g + h)^2 - x:h", "y ~ h + g:h:x", "y ~ (x + z):(g + h) + g", "y ~ x * g * h",
  "y ~ log(x + 1) + I(-z^2 * 2/x) + sqrt(x):z", "y ~ poly(x, 3) + poly(z, 2, raw = TRUE)", "y ~ poly(log(x), 2) * h",
  "y ~ ns(x, 4)", "y ~ ns(x, df = 2):g", "y ~ ns(x, knots = c(3, 6.5)) + ns(z, 1)", "y ~ relevel(g, \"c\") * z"
)) {
  frame <- model.frame(as.formula(text), d[1:18, ])
  columns <- model.matrix(terms(frame), model.frame(terms(frame), d))
  cat("\n", text, "\n", sep = "")
  for (name in setdiff(colnames(columns), "(Intercept)")) {
    ours <- gsub("(^|:)([gh])([a-cuv])", "\\1\\2=\\3", sub("relevel(g, \"c\")", "g", name, fixed = TRUE))
    line(ours, signif(columns[, name], 12))
  }
}
