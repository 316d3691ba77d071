"""One step of variational EM.

| module | holds |
| --- | --- |
| `engine` | a batch's state: the story's trace, its E-step and the optimizer's state |
| `steps` | the M-step, and the fit of documents under fixed global sites |
| `elbo`, `blocks` | the objective's terms, and their optimization in one block of parameters |
| `dirichlet`, `gamma`, `closed_form` | updates that need no autograd |
| `newton`, `curvature`, `adam` | the optimizers |
| `hyperparameters`, `laplace_samples` | accelerated EM for learned priors and scales |
"""
