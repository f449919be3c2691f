# The folders are not outputs, because Snakemake would empty them.
rule plot:
    """Draw a game's figures and write its tables."""
    input:
        params=plan.params_for("plots"),
        checks="results/{game}/checks.json",
        sweep=plan.if_any("sweep"),
        formula=plan.if_any("formula"),
    output:
        record="results/{game}/plots.json",
    log:
        "logs/{game}/plot.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.solving.megabytes,
        runtime=needs.solving.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" plot {input.params:q} {log:q} {output.record:q}'


rule plot_file:
    """Make one figure or table a target. It is drawn with the rest of its game's."""
    input:
        params=plan.params_for("plots"),
        checks="results/{game}/checks.json",
        sweep=plan.if_any("sweep"),
        formula=plan.if_any("formula"),
        nothing=build.unless_in_the_way,
    output:
        "results/{game}/{folder}/{file}",
    log:
        "logs/{game}/plot-{folder}-{file}.log",
    wildcard_constraints:
        folder="figures|tables",
        file=r"[\w-]+[.][a-z]+",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.solving.megabytes,
        runtime=needs.solving.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" plot {input.params:q} {log:q} results/{wildcards.game:q}/plots.json {output:q}'


rule draw:
    """Draw one of the writer's own figures."""
    input:
        params=plan.params_for("figure"),
        results=plan.report_inputs(),
    output:
        f"{OWN_FIGURES}/{{game}}/figure.json",
    log:
        "logs/draw{game}.log",
    wildcard_constraints:
        game="_[^/]+",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.reporting.megabytes,
        runtime=needs.reporting.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" draw {input.params:q} {log:q} {output:q}'


rule report:
    """Write the article as HTML, LaTeX and PDF. It is a draft, so that a failure leaves the last one in place."""
    input:
        params=plan.params_for("report"),
        results=plan.report_inputs(),
        figures=plan.own_figures(),
    output:
        temp(directory(DRAFT)),
    log:
        "logs/report.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=needs.reporting.megabytes,
        runtime=needs.reporting.minutes,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" report {input.params:q} {log:q} {output:q}'


rule publish:
    """Put the finished draft in the place of the last report."""
    input:
        params=plan.params_for("report"),
        draft=rules.report.output,
    output:
        record="results/report/report.json",
        html=report("results/report/index.html", caption="../report/article.rst", category="Article"),
        pdf=report("results/report/report.pdf", caption="../report/article.rst", category="Article"),
        tex=report("results/report/report.tex", caption="../report/article.rst", category="Article"),
        numbers=report("results/report/numbers.tex", caption="../report/article.rst", category="Article"),
    log:
        "logs/publish.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/start.py" publish {input.params:q} {log:q} {output.record:q} {input.draft:q}'
