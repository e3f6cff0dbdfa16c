// Defines window.pageState, which reads the widgets' DOM. page_checker.py compares it with the kernel's state.
(() => {
    const getBox = element => element.getBoundingClientRect();
    const queryAll = (root, selector) => [...root.querySelectorAll(selector)];
    const isVisible = element => element.checkVisibility({visibilityProperty: true}) && getBox(element).width > 0;
    const queryVisibleText = (root, selector) =>
        queryAll(root, selector).filter(element => element.textContent && isVisible(element));
    // The largest distance in pixels by which the box `inner` extends beyond `outer`.
    const getOverflow = (inner, outer) => Math.max(
        outer.left - inner.left, inner.right - outer.right, outer.top - inner.top, inner.bottom - outer.bottom);

    // Tick labels are recorded on every mutation, so that transient ones are checked too.
    const tickHistory = new Set();
    new MutationObserver(mutations => {
        for (const {target} of mutations)
            if (target.matches?.('.edm .tick text') && target.textContent) tickHistory.add(target.textContent);
    }).observe(document, {subtree: true, childList: true});

    // An SVG element's screen box without its stroke, which getBoundingClientRect includes in Firefox but not Chromium.
    function getGeometryBox(element) {
        const {x, y, width, height} = element.getBBox(), toScreen = element.getScreenCTM();
        const [a, b] = [[x, y], [x + width, y + height]].map(corner => new DOMPoint(...corner).matrixTransform(toScreen));
        return new DOMRect(Math.min(a.x, b.x), Math.min(a.y, b.y), Math.abs(a.x - b.x), Math.abs(a.y - b.y));
    }

    // The label, and the ticks as sorted [axis fraction, text] pairs.
    function readAxis(group) {
        const line = getGeometryBox(group.querySelector('path.domain')), isHorizontal = line.width > line.height;
        const ticks = queryVisibleText(group, '.tick text').map(text => {
            const mark = getGeometryBox(text.parentNode.querySelector('line'));
            const fraction = isHorizontal ? (mark.left - line.left) / line.width : (line.bottom - mark.top) / line.height;
            return [fraction, text.textContent];
        });
        return {label: group.querySelector('.axislabel').textContent, ticks: ticks.sort((a, b) => a[0] - b[0])};
    }

    function readPanel(panel) {
        const title = panel.querySelector('b')?.textContent;
        const cells = queryAll(panel, 'tr').map(row => [...row.cells].map(cell => cell.textContent));
        return cells.length ? {title, cells} : {title, axes: queryAll(panel, 'g.axis').filter(isVisible).map(readAxis)};
    }

    // [[label, displayed value]], or [] for a control without a value.
    function readControl(control) {
        const field = control.querySelector('.widget-readout, select, input');
        if (!field) return [];
        const label = queryAll(control, 'label').map(element => element.textContent).join('').replace('\u200b', '').trim();
        const value = field.matches('select') ? field.selectedOptions[0]?.textContent.replaceAll('\xa0', ' ')
            : field.matches('input') ? field.checked : field.textContent;
        return [[label, value]];
    }

    // The approximate box of the glyphs: the line box less 20% of its height above and below.
    function getGlyphBox(text) {
        const {left, right, top, bottom, width, height} = getGeometryBox(text);
        const [dx, dy] = text.getAttribute('transform')?.includes('-90') ? [0.2 * width, 0] : [0, 0.2 * height];
        return {left: left + dx, right: right - dx, top: top + dy, bottom: bottom - dy};
    }

    function* findFigureTextDefects(figure) {
        const labels = queryVisibleText(figure, 'text').map(text => [text.textContent, getGlyphBox(text)]);
        for (const [index, [text, a]] of labels.entries()) {
            if (getOverflow(a, getBox(figure)) > 0.5) yield `clipped: ${text}`;
            for (const [otherText, b] of labels.slice(index + 1))
                if (a.left < b.right + 2 && b.left < a.right + 2 && a.top < b.bottom && b.top < a.bottom)
                    yield `overlapping: ${text} and ${otherText}`;
        }
    }

    // Yields a message for each word or number that wraps onto a second line.
    function* findSplitWords(element) {
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
        while (walker.nextNode())
            for (const word of walker.currentNode.data.matchAll(/[\p{L}\d.]{2,}/gu)) {
                range.setStart(walker.currentNode, word.index);
                range.setEnd(walker.currentNode, word.index + word[0].length);
                if (new Set([...range.getClientRects()].map(line => line.top)).size > 1)
                    yield `split across lines: ${word[0]}`;
            }
    }

    function* findLayoutDefects(widget) {
        if (getBox(widget).right > innerWidth) yield 'the widget overflows the viewport';
        for (const figure of queryAll(widget, '.bqplot')) yield* findFigureTextDefects(figure);
        const componentSelector = '.edm-panel, .edm-control, .edm-caption, .edm-fields > *, table';
        for (const element of queryAll(widget, componentSelector).filter(isVisible))
            if (getOverflow(getBox(element), getBox(widget)) > 1 && !element.closest('.edm-variables, .edm-scroll'))
                yield `overflows the widget: ${element.textContent.slice(0, 30)}`;
        const textContainerSelector = '.widget-html-content, .widget-readout, .widget-label, td, th, button';
        for (const element of queryVisibleText(widget, textContainerSelector))
            if (element.scrollWidth > element.clientWidth + 1) yield `truncated: ${element.textContent.slice(0, 30)}`;
        for (const table of queryAll(widget, '.edm-panel table'))
            if (getOverflow(getBox(table), getBox(table.closest('.edm-panel'))) > 1) yield 'a table overflows its panel';
        for (const element of queryVisibleText(widget, 'table, .edm-title b, .edm-legend'))
            yield* findSplitWords(element);
    }

    window.pageState = {
        getTickHistory: () => [...tickHistory],
        resetTickHistory: () => tickHistory.clear(),
        findLayoutDefects: widget => [...findLayoutDefects(widget)],
        findSplitWords: element => [...findSplitWords(element)],
        readExplorer: widget => ({
            id: [...widget.classList].find(name => name.startsWith('explorer-id-')),
            panels: queryAll(widget, '.edm-panel').map(readPanel),
            controls: Object.fromEntries(queryAll(widget, '.edm-control').flatMap(readControl)),
            caption: widget.querySelector('.edm-caption').textContent,
            error: widget.querySelector('.edm-error')?.textContent ?? '',
        }),
    };
})();
