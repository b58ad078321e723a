//! Column summaries, presence matrix, kernel density and screening.
