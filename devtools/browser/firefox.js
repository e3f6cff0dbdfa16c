// Finds the elements of a Locator in firefox.py. A selector may end in Playwright's :visible or :text-is().
(function findElements(steps, elements = [document]) {
    const isVisible = element =>
        element.checkVisibility({visibilityProperty: true}) && element.getBoundingClientRect().height > 0;
    const queryDescendants = selector =>
        [...new Set(elements.flatMap(element => [...element.querySelectorAll(selector)]))];
    const stepHandlers = {
        select(selector) {
            const [, css, visibleOnly, text] = selector.match(/^(.*?)(:visible)?(?::text-is\("(.*)"\))?$/);
            return queryDescendants(css)
                .filter(element => (!visibleOnly || isVisible(element)) && (!text || element.textContent.trim() === text));
        },
        has: innerSteps => elements.filter(element => findElements(innerSteps, [element]).length),
        text: text => queryDescendants("*")
            .filter(element => !element.children.length && element.textContent.includes(text)),
        nth: index => elements.slice(index, index + 1),
        visible: () => elements.filter(isVisible),
    };
    for (const [kind, argument] of steps) elements = stepHandlers[kind](argument);
    return elements;
})
