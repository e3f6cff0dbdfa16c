// Returns a widget's panels, caption and busy state as JSON. Points are axis fractions, from 0 to 1.
widget => {
    const queryAll = (root, selector) => [...root.querySelectorAll(selector)];
    const getColourName = paint => paint.match(/--edm-([\w-]+)/)?.[1];

    function readPanel(panel) {
        const title = panel.querySelector('b')?.textContent ?? '';
        const rows = queryAll(panel, 'tr').map(row => [...row.cells].map(cell => cell.textContent));
        const area = panel.querySelector('.plotarea_background')?.getBoundingClientRect();
        if (!area?.width) return {title, rows};

        function toAxisFractions(element, points) {
            const {a, b, c, d, e, f} = element.getScreenCTM();
            return points.map(([x, y]) => [
                (a * x + c * y + e - area.left) / area.width, (area.bottom - b * x - d * y - f) / area.height,
            ]);
        }
        const axes = queryAll(panel, 'g.axis').map((axis, axisIndex) => ({
            label: axis.querySelector('.axislabel')?.textContent,
            ticks: queryAll(axis, '.tick').map(tick => [toAxisFractions(tick, [[0, 0]])[0][axisIndex], tick.textContent]),
        }));
        const paths = queryAll(panel, '.curve path.line').map(path => {
            const {stroke, strokeWidth, strokeDasharray} = path.style;
            const subpaths = (path.getAttribute('d') ?? '').split('M')
                .map(subpath => subpath.match(/[-\d.e]+,[-\d.e]+/g) ?? []);
            const isScatter = subpaths.every(subpath => new Set(subpath).size < 2);  // a dot is a zero-length subpath
            const pairs = subpaths.flatMap(subpath => isScatter ? subpath.slice(0, 1) : subpath);
            const points = pairs.map(pair => pair.split(',').map(Number));
            const kind = !parseFloat(strokeWidth) ? 'area'
                : isScatter ? 'dots' : /\d/.test(strokeDasharray) ? 'dashed' : 'line';
            return {kind, colour: getColourName(stroke), points: toAxisFractions(path, points)};
        });
        const markers = queryAll(panel, '.object_grp .dot').map(dot => ({
            kind: getColourName(dot.style.fill) ? 'marker' : 'ring',
            colour: getColourName(dot.style.fill) ?? getColourName(dot.style.stroke),
            points: toAxisFractions(dot, [[0, 0]]),
        }));
        const labels = queryAll(panel, '.object_grp text, .edm-legend span').map(text => text.textContent.trim());
        return {title, axes, labels, marks: [...paths, ...markers], area: [area.left, area.bottom, area.width, area.height]};
    }
    return JSON.stringify({  // Playwright transfers a string many times faster than an object
        panels: queryAll(widget, '.edm-panel').map(readPanel),
        caption: queryAll(widget, '.edm-caption').map(caption => caption.textContent).join(' '),
        isBusy: queryAll(widget, '.edm-busy').some(bar => bar.checkVisibility()),
    });
}
