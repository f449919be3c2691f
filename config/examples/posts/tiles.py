from matplotlib.ticker import PercentFormatter


def draw(axes, games):
    chances = games["shut"].sweep["decimal"]
    axes.bar(chances.index, chances)
    axes.set(xlabel="Tiles in the box", ylabel="Games won", xticks=chances.index)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.figure.set_figheight(1.7)
