//! The linear model: IRLS, separation, Firth's fit, the lasso and inference.
