"""Author mentions. One person's mentions are different papers, so they agree on the name and on little else."""
