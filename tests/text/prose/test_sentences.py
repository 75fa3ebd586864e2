"""Sentences and numbers in several languages."""

import pytest

from burnish.text.prose.facts import facts
from burnish.text.prose.sentences import split_sentences

TEXTS = [
    "Am 3. Oktober kam Dr. Müller mit ca. 20 Leuten bzw. Freunden. |"
    "Das gilt z. B. für die 2. Auflage. |Es waren 20. |Gut.",
    "Im 19. Jahrhundert war es so. |Er sagte: „Geh.“ |Dann ging er. |Vgl. Abs. 3 der Satzung.",
    "Il a dit\u00a0: «\u00a0Bonjour\u00a0!\u00a0» |Puis M. Dupont est parti. |"
    "Vient-il\u202f? |« Oui ! » dit-il. |Voir le chap. 3 du livre.",
    "你好。|他说：“走吧。”|然后走了！|价格是3.5元？|真的？！|好的",
    "これは「本です。」と言った。|次です．|三つ目",
    "هل أنت بخير؟ |نعم، أنا بخير. |قال د. أحمد ذلك۔ |شكرا",
    "यह घर है। |डॉ. शर्मा आए॥ |ठीक है",
    "Он живёт на ул. Ленина. |Это далеко.",
    "See e.g. Smith. |Ask Mr. Lee. |It is *this.* |It is 5\" long. |The users' files.[^1] |"
    "<b>Yes.</b> |I said no. |Done",
    "这一行很长很长很长很长很长很长很长很长很长很长很长很长\n接着写完。|下一句。",
    "A lone \ud800. |Next.",
]


@pytest.mark.parametrize("marked", TEXTS, ids=range(len(TEXTS)))
def test_sentences_end_where_a_reader_ends_them(marked):
    assert split_sentences(marked.replace("|", "")) == marked.split("|")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1 234,5 € oder 1\u202f234,5 oder 1'234.5", ["1234,5", "1234,5", "1234.5"]),
        ("４９円、٤٩ و ४९", ["49", "49", "49"]),
        (
            "三十天，一百零五元，两万五千人，二〇二四年，百分之十五，3.5万",
            ["30", "105", "25000", "2024", "15", "35000"],
        ),
        ("一年内，十一个", ["1", "11"]),
        ("这是一个十分重要的问题，千万不要忘记，万一出错，一起处理", []),
        ("in 2020 100 came, ½ stayed", ["2020", "100", "½"]),
        ("见 https://example.com/a，共5页", ["https://example.com/a", "5"]),
    ],
)
def test_a_number_is_the_same_fact_in_any_script(text, numbers):
    assert facts(text) == numbers
