// Adds controls to each recorded widget. A track holds the frames of one control; see ../player.py.

function createElement(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

// Each factory takes a track and an onSelect(index) callback. It returns the control's element,
// and a function that moves the control to a frame index without calling onSelect.
const controlFactories = {
    tour({frames}, onSelect) {
        const lastIndex = frames.length - 1;
        const backButton = createElement("button", {}, "Back");
        const nextButton = createElement("button", {});
        const title = createElement("span", {});
        const setIndex = index => {
            backButton.disabled = index === 0;
            backButton.onclick = () => onSelect(index - 1);
            nextButton.onclick = () => onSelect(index === lastIndex ? 0 : index + 1);
            nextButton.textContent = index === lastIndex ? "Tour" : "Next";
            title.replaceChildren(`${index + 1} of ${lastIndex + 1} `, createElement("b", {}, frames[index].label));
        };
        return [createElement("div", {className: "tour"}, backButton, nextButton, title), setIndex];
    },
    slider({label, frames}, onSelect) {
        const input = createElement("input", {type: "range", max: frames.length - 1, ariaLabel: label});
        const readout = createElement("output", {});
        input.oninput = () => onSelect(input.valueAsNumber);
        const setIndex = index => {
            input.value = index;
            input.ariaValueText = readout.textContent = frames[index].label;
        };
        return [createElement("label", {}, createElement("b", {}, label), input, readout), setIndex];
    },
    menu({label, frames}, onSelect) {
        const options = frames.map(frame => createElement("option", {}, frame.label));
        const select = createElement("select", {ariaLabel: label}, ...options);
        select.oninput = () => onSelect(select.selectedIndex);
        const setIndex = index => { select.selectedIndex = index; };
        return [createElement("label", {}, createElement("b", {}, label), select), setIndex];
    },
};

function initialisePlayer(player) {
    const tracks = JSON.parse(player.querySelector("script").textContent);
    const [controlBar, message, picture, source, image, caption] =
        [".controls", ".message", "picture", "source", "img", "figcaption"].map(selector => player.querySelector(selector));
    const isTour = track => track.kind === "tour";

    // Shows one frame of `track`, and resets the other tracks' controls.
    function showFrame(track, index) {
        for (const otherTrack of tracks) {
            const defaultIndex = isTour(otherTrack) ? otherTrack.frames.length - 1 : otherTrack.initialIndex;
            otherTrack.setIndex(otherTrack === track ? index : defaultIndex);
        }
        const frame = track.frames[index];
        player.classList.toggle("in-tour", isTour(track) && index < track.frames.length - 1);
        message.innerHTML = frame.message;
        caption.innerHTML = frame.caption;
        picture.hidden = !frame.wide;
        if (frame.wide) {
            [source.srcset, source.width, source.height] = frame.narrow;
            [image.src, image.width, image.height] = frame.wide;
            image.alt = frame.alt;
        }
    }

    // Called only when the track's control is hovered or focused, to keep the page load small.
    function preloadImages(track) {
        const size = matchMedia(source.media).matches ? "narrow" : "wide";
        track.preloadedImages ??= track.frames.map(frame => frame[size] && createElement("img", {src: frame[size][0]}));
    }

    for (const track of tracks) {
        const [element, setIndex] = controlFactories[track.kind](track, index => showFrame(track, index));
        track.setIndex = setIndex;
        for (const eventType of ["pointerenter", "focusin"]) element.addEventListener(eventType, () => preloadImages(track));
        controlBar.append(element);
    }
    if (tracks.filter(track => !isTour(track)).length > 1) {
        player.append(createElement("small", {}, "In this recording, moving one control puts the others back."));
    }
    caption.ariaLive = "polite";
    showFrame(tracks[0], tracks[0].initialIndex);
}

document.querySelectorAll(".player").forEach(initialisePlayer);
