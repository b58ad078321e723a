//! The neural network: forward pass, backpropagation and training.
