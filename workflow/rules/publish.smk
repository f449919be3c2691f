rule plot:
    """Draw a game's figures and write its tables."""
    input:
        order=plan.order_for("plots"),
        checks="results/{game}/checks.json",
        sweep=plan.sweep_files,
    output:
        record="results/{game}/plots.json",
        figures=report(directory("results/{game}/figures"), caption="../report/figure.rst", category="{game}", subcategory="Figures", patterns=["{name}.svg"]),
        tables=report(directory("results/{game}/tables"), caption="../report/table.rst", category="{game}", subcategory="Tables", patterns=["{name}.csv"]),
    log:
        "logs/{game}/plot.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/plot.py" {input.order:q} {log:q} {output.record:q}'


rule report:
    """Write the article as HTML, LaTeX and PDF. A failed attempt leaves the last one in place."""
    input:
        order=plan.order_for("report"),
        results=plan.report_inputs(),
    output:
        record="results/report/report.json",
        html=update(report("results/report/index.html", caption="../report/article.rst", category="Article")),
        pdf=update(report("results/report/report.pdf", caption="../report/article.rst", category="Article")),
        tex=update(report("results/report/report.tex", caption="../report/article.rst", category="Article")),
        numbers=update(report("results/report/numbers.tex", caption="../report/article.rst", category="Article")),
        figures=update(directory("results/report/figures")),
        data=update(directory("results/report/data")),
    log:
        "logs/report.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    shell:
        '"$ODDSBOOK_PYTHON" "$ODDSBOOK_SCRIPTS/report.py" {input.order:q} {log:q} {output.record:q}'
