"""An answer in the student's own words."""

from gridrl.course.forms.base import Form, Inputs, Key, Mark, Store


class OwnWords(Form):
    is_authors_own = True
    needs_lecturer = True

    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        inputs.paragraph(answer, store)

    def read(self, answer: str) -> str:
        return answer

    def key(self) -> Key:
        return Key("A lecturer marks this answer.")

    def mark(self, answer: str) -> Mark:
        return Mark(False)
