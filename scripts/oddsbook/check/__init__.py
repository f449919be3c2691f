"""Each checker takes a model and a claimed answer, and proves it. None imports a solver."""
