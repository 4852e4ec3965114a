"""The Evaluation tab's view of the results file: charts by topic, and a table of every figure."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import gradio as gr

from facecore.errors import FacecoreError
from facecore.evaluation.charts import chart, has_lines, number
from facecore.evaluation.results import PUBLISHED, Figure, Section, bundle_id, read
from facecore.server.gradio_internals import vega_plot
from facecore.server.limits import PAGE_EVENT
from facecore.ui.evaluation.readings import GLOSSARY, READINGS, plain_title, start_of
from facecore.ui.widgets.markup import counted, note, problem, text
from facecore.ui.widgets.picker import Updates

AGING, POSE, RECOGNITION, SPEED, TABLE = TOPICS = ("Aging", "Pose", "Recognition", "Speed", "All figures")
MOST_CHARTS = 12  # of one topic
ADVICE = "The commands facecore evaluate and facecore bench write one, and FACECORE_RESULTS names the file to show."


class ResultsPanel:
    """Nothing is read or drawn until the tab is opened. The cards are fixed, since gr.render cannot be private."""

    def __init__(self, opened: list[Any]) -> None:
        topic = gr.Radio(list(TOPICS), value=AGING, label="Topic", container=False, elem_id="evaluation-topic")
        self._cards = []
        with gr.Column(elem_id="evaluation-charts"):
            for _ in range(MOST_CHARTS):
                with gr.Column(visible=False, elem_classes="chart") as card:
                    parts = gr.HTML(), gr.Plot(container=False, show_label=False), gr.HTML()
                self._cards.append((card, *parts))
        self._text = gr.HTML(elem_id="evaluation-text")
        outputs = [self._text, *(part for card in self._cards for part in card)]
        gr.on([*opened, topic.input], self._on_topic, topic, outputs, **PAGE_EVENT, show_progress="hidden")
        # A chart takes its width when the window is resized, and a hidden one gets none.
        gr.on(opened, None, js="() => void setTimeout(() => dispatchEvent(new Event('resize')), 100)")

    def _on_topic(self, topic: str) -> Updates:
        updates: Updates = {card: gr.update(visible=False) for card, *_ in self._cards}
        try:
            sections = read(Path(os.environ.get("FACECORE_RESULTS") or PUBLISHED).expanduser()).sections
        except FacecoreError as error:
            return updates | {self._text: problem(f"{error} {ADVICE}")}
        if topic == TABLE:
            return updates | {self._text: _tables(sections)}
        charts = _charts(sections, topic)
        for (card, heading, plot, source), (title, named) in zip(self._cards, charts.items(), strict=False):
            figures = READINGS[start_of(title)].relabelled([figure for _, figure in named])
            updates |= {
                card: gr.update(visible=True),
                heading: _heading(title, figures),
                plot: vega_plot(chart(figures, log=topic == SPEED)),
                source: _source([sections[name] for name in dict(named)]),
            }
        left_out = note(f"Only the first {MOST_CHARTS} charts are drawn.") * (len(charts) > MOST_CHARTS)
        return updates | {self._text: left_out if charts else note(f"The results hold no charts of {topic.lower()}.")}


def _charts(sections: dict[str, Section], topic: str) -> dict[str, list[tuple[str, Figure]]]:
    """Return each chart's figures, with the names of their sections."""
    charts = defaultdict(list)
    for name, section in sections.items():
        for figure in section.figures:
            if figure.chart and _topic_of(name) == topic:
                charts[figure.chart].append((name, figure))

    def place(title: str) -> tuple[int, bool]:
        return [*READINGS].index(start_of(title)), has_lines([figure for _, figure in charts[title]])

    return {title: charts[title] for title in sorted(charts, key=place)}


def _topic_of(section: str) -> str:
    """A section's name starts with its topic's, or else is about aging."""
    return next((topic for topic in TOPICS if section.startswith(topic.lower())), AGING)


def _heading(title: str, figures: list[Figure]) -> str:
    reading = READINGS[start_of(title)]
    conclusion = f'<p class="conclusion">{text(reading.conclusion(figures))}</p>'
    return f"<h3>{text(plain_title(title))}</h3>{conclusion}<p>{reading.explanation}</p>{reading.pictures()}"


def _source(sections: list[Section]) -> str:
    commands = (f"<code>{text(section.command)}</code>" for section in sections)
    facts = (
        text(f"{section.date}; {section.hardware}; bundle {section.bundle}")
        + (", in use" if section.bundle == bundle_id() else ", <strong>not the one in use</strong>")
        for section in sections
    )
    return f'<p class="source">{"<br>".join(dict.fromkeys([*commands, *facts]))}</p>'


def _tables(sections: dict[str, Section]) -> str:
    """Return a fold for each section."""
    listed = {name: [figure for figure in section.figures if figure.name] for name, section in sections.items()}
    folds = "".join(
        f"<details><summary><b>{text(name)}</b> {counted(len(figures), 'figure', 'figures')}</summary>"
        f"{_source([sections[name]])}<table><tr><th>Figure</th><th>Result</th><th>Cases</th></tr>"
        f"{''.join(map(_row, figures))}</table></details>"
        for name, figures in listed.items()
        if figures
    )
    return note(GLOSSARY) + folds


def _row(figure: Figure) -> str:
    result = text(f"{number(figure.value)} {figure.unit}")
    return f"<tr><td>{text(figure.name)}</td><td>{result}</td><td>{figure.count}</td></tr>"
