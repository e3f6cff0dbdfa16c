"""An example expression for each widget, shared by the tests, the benchmarks and the gallery.

The expressions need two names: `edm`, and the series length `n`.
"""

EXAMPLES = {
    "AttractorViewer": "edm.AttractorViewer(edm.systems.lorenz(n).x, tau=2)",
    "NeighbourHighlighter": "edm.NeighbourHighlighter(edm.systems.ricker(n), E=2, theiler=5)",
    "ThetaSlider": "edm.ThetaSlider(edm.systems.ricker(n), E=2, theta=3)",
    "CCMAnimator": (
        "edm.CCMAnimator(edm.systems.coupled_logistic(n).set_axis(['prey', 'rival'], axis=1), E=2, size=n"
        " // 2)"
    ),
    "LibraryAnimator": "edm.LibraryAnimator(edm.systems.ricker(n), size=60)",
    "SkillExplorer": "edm.SkillExplorer(edm.systems.ricker, n=n, vary='tp', tp=3, seed=2)",
    "InteractionExplorer": (
        "edm.InteractionExplorer(edm.systems.five_species(n), target='consumer 1', slope='predator 1',"
        " theta=8, jacobian=edm.systems.five_species_jacobian(n))"
    ),
    "MultiviewExplorer": "edm.MultiviewExplorer(edm.systems.food_chain(n, noise=0.3))",
    "SurrogateExplorer": "edm.SurrogateExplorer(edm.datasets.laser(n), kind='phase', count=60)",
    "LagExplorer": "edm.LagExplorer(edm.systems.delayed_logistic(n, delay=3), E=2, tp=-4)",
    "ForecastExplorer": "edm.ForecastExplorer(edm.systems.pond(n))",
    "StabilityExplorer": "edm.StabilityExplorer(edm.systems.ricker(n))",
    "NetworkExplorer": "edm.NetworkExplorer(edm.systems.meadow(n))",
}
