"""What the workflow's rules and scripts share. Nothing here imports Snakemake."""
