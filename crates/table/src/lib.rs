//! Files to typed columns, and back.
