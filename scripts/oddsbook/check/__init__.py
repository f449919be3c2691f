"""Each proof takes a model and a claimed answer, and verifies it. None imports a solver."""
