include: "workflow/Snakefile"


rule all:
    default_target: True
    input:
        rules.publish.input,
