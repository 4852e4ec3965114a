"""The markup of the Evaluation tab's photos, sheet and studies."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from facecore.aging.outputs.compare import METHOD_TITLES
from facecore.evaluation.album import AlbumPhoto
from facecore.evaluation.user_studies import BEST, REASONABLE, SIMILAR, Trial, UserStudy
from facecore.face.face import AGE_RANGE, SEXES
from facecore.server.result_files import file_url
from facecore.ui.widgets.markup import counted, note, text

CHOOSER = """
<button type="button" data-choose="photos">Add photos</button>
<input type="file" name="photos" multiple hidden>
<span role="status"></span>
"""
QUESTIONS = {
    REASONABLE: "How reasonable is the changed face, for this person at that age?",
    BEST: "Which is the most reasonable, for this person at that age?",
    SIMILAR: "How like the real photo is the changed face?",
}
GRADE_WORDS = {1: "very poor", 3: "poor", 5: "acceptable", 7: "good", 9: "satisfactory"}
PAPER_SCORES = {  # Table 3
    REASONABLE: {"ages": "4.51", "guided": "5.03", "full": "6.68"},
    BEST: {"ages": "8%", "guided": "7%", "full": "84%"},
    SIMILAR: {"ages": "4.34", "guided": "5.14", "full": "6.10"},
}
PAPER = "The last column is Table 3 of Tsai, Liao and Lin (2013): 22 volunteers judging their own program on FG-NET."


def cards(photos: Sequence[AlbumPhoto]) -> str:
    return f'<form class="album">{"".join(_card(photo, photos) for photo in photos)}</form>' if photos else ""


def _card(photo: AlbumPhoto, photos: Sequence[AlbumPhoto]) -> str:
    titles = {each.id: f"{number}. {each.name}" for number, each in enumerate(photos, 1)}
    title, age = text(titles.pop(photo.id)), "" if photo.age is None else f"{photo.age:g}"
    return (
        f'<fieldset data-card="{photo.id}" aria-label="{title}">{_image(photo.thumbnail)}'
        f'<bdi title="{title}">{title}</bdi>'
        f'<button type="button" data-value="{photo.id}" aria-label="Remove {title}">×</button>'
        f'<label>Age <input name="age" type="number" min="{AGE_RANGE[0]}" max="{AGE_RANGE[1]}" value="{age}"></label>'
        f"{_select('Sex', 'sex', {sex: sex.title() for sex in SEXES}, photo.sex)}"
        f"{_select('Later photo', 'later', {'': 'None', **titles}, photo.later)}</fieldset>"
    )


def _select(label: str, name: str, options: dict[str, str], chosen: str) -> str:
    listed = (
        f'<option value="{v}"{" selected" * (v == chosen)}>{text(words)}</option>' for v, words in options.items()
    )
    return f'<label>{label} <select name="{name}">{"".join(listed)}</select></label>'


def sheet(rows: Iterable[tuple[str, Path]]) -> str:
    listed = "".join(f"<bdi>{text(name)}</bdi>{_image(path, f'The row of {name}')}" for name, path in rows)
    return f'<div class="sheet" tabindex="0">{listed}</div>'


def trial(study: UserStudy, shown: Trial) -> str:
    step, is_choice = len(study.answers), study.kind == BEST
    caption = f"Real photo, age {shown.target if study.kind == SIMILAR else shown.age:g}"
    pictures = f"<figure>{_image(shown.reference)}<figcaption>{caption}</figcaption></figure>"
    for position, path in enumerate(shown.pictures.values(), 1):
        figure = f"{_image(path)}<figcaption>{f'{position}. ' * is_choice}Changed to {shown.target:g}</figcaption>"
        pictures += f"<figure>{_button(step, position, figure) if is_choice else figure}</figure>"
    grades = (_button(step, grade, f"{grade}<small>{GRADE_WORDS.get(grade, '')}</small>") for grade in study.choices)
    return (
        f'<div class="trial" tabindex="-1"><progress value="{step}" max="{len(study.trials)}"></progress>'
        f"{note(f'Trial {step + 1} of {len(study.trials)}')}<h3>{QUESTIONS[study.kind]}</h3>"
        f'<div class="pictures">{pictures}</div><div class="grades">{"" if is_choice else "".join(grades)}</div>'
        f"<nav>{_button(step, 'back', 'Back') * (step > 0)}{_button(step, 'end', 'Finish now')}</nav></div>"
    )


def summary(study: UserStudy) -> str:
    if not study.answers:
        return note("No trial was answered.")
    is_choice, rows = study.kind == BEST, ""
    for method, score in study.scores().items():
        spread = "" if score.spread is None else f" ± {score.spread:.1f}"
        rows += (
            f'<tr><td>{METHOD_TITLES[method]}</td><td><progress value="{score.value}" max="{100 if is_choice else 9}">'
            f"</progress></td><td>{f'{score.value:.0f}%' if is_choice else f'{score.value:.1f}{spread}'}</td>"
            f"<td>{score.count}</td><td>{PAPER_SCORES[study.kind][method]}</td></tr>"
        )
    return (
        f'<div class="summary"><h3>Your answers to {counted(len(study.answers), "trial", "trials")}</h3><table><tr>'
        f'<th>Method</th><th colspan="2">{"Chosen" if is_choice else "Mean grade ± deviation"}</th><th>Trials</th>'
        f'<th>Paper</th></tr>{rows}</table><p class="note">{PAPER}</p></div>'
    )


def _button(step: int, value: int | str, content: str) -> str:
    return f'<button type="button" data-step="{step}" data-value="{value}">{content}</button>'


def _image(path: Path, alt: str = "") -> str:
    return f'<img src="{file_url(path)}" alt="{text(alt)}">'
