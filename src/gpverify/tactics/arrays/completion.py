"""Rewriting rules from relations between matrices, by a bounded noncommutative Buchberger search.

A rule replaces the greatest word of a relation by the rest. Where the ends of two such words
overlap, the two ways of rewriting the overlap give a new relation.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count

from gpverify.kernel.arrays.scalars import NIL, UNIT, Coefficient
from gpverify.kernel.arrays.words import Multiple, Poly, Word, Zero, combination, order
from gpverify.kernel.errors import Exhausted

_MOST_REWRITES, _MOST_TERMS = 40_000, 40


class Completion:
    """Overlaps are followed up to `longest` letters, and at most `allowance` of them."""

    def __init__(
        self, longest: int, allowance: int, reciprocal: Callable[[Coefficient], Coefficient | None]
    ) -> None:
        self._longest, self._allowance, self._reciprocal = longest, allowance, reciprocal
        self._rules: dict[Word, Zero] = {}
        self._lengths: list[int] = []
        self._pending: list[tuple[int, int, list[Multiple]]] = []
        self._seen: set[Poly] = set()
        self._serial, self._rewrites = count(), 0
        self.is_unfinished = False  # more effort would follow more overlaps

    def add(self, zero: Zero) -> None:
        if zero.poly not in self._seen:
            self._seen.add(zero.poly)
            self._queue(0, [(UNIT, (), zero, ())])

    def multiples(self, poly: Poly) -> list[Multiple]:
        while self._pending:
            length, _, parts = heappop(self._pending)
            if length > self._longest or (length and not self._allowance):
                self.is_unfinished = True
                continue
            self._allowance -= bool(length)
            self._absorb(combination(parts))
        return self._reducing(poly)

    def _queue(self, length: int, parts: list[Multiple]) -> None:
        heappush(self._pending, (length, next(self._serial), parts))

    def _absorb(self, zero: Zero) -> None:
        if steps := self._reducing(zero.poly):
            zero = combination([(UNIT, (), zero, ()), *[(-c, u, z, w) for c, u, z, w in steps]])
        terms = zero.poly.terms
        lead = max(terms, key=order, default=())
        if not lead or len(terms) > _MOST_TERMS:
            return
        # In w = λ A⁻¹ b, where λ may be 0, the rule replaces the letter that stands alone.
        letters = [letter for word in terms for letter in word]
        alone = [
            word
            for word in terms
            if len(word) == 1 == letters.count(word[0]) + letters.count(word[0].flipped)
        ]
        usable = (
            (word, over) for word in (lead, *alone) if (over := self._reciprocal(terms[word]))
        )
        lead, over = next(usable, ((), None))
        if not lead:
            return
        for other in [word for word in self._rules if any(_places(word, lead))]:
            self._queue(0, [(UNIT, (), self._rules.pop(other), ())])
        zero = self._rules[lead] = zero if over == UNIT else combination([(over, (), zero, ())])
        self._lengths = sorted({len(word) for word in self._rules})
        for other in self._rules if self._longest else ():
            for left, right in dict.fromkeys([(lead, other), (other, lead)]):
                for k in range(1, min(len(left), len(right))):
                    length = len(left) + len(right) - k
                    if left[-k:] == right[:k]:
                        one, two = self._rules[left], self._rules[right]
                        self._queue(
                            length, [(UNIT, (), one, right[k:]), (-UNIT, left[:-k], two, ())]
                        )

    def _reducing(self, poly: Poly) -> list[Multiple]:
        found: list[Multiple] = []
        matches = {word: match for word in poly.terms if (match := self._match(word))}
        terms = dict(poly.terms) if matches else {}
        while matches:
            word = max(matches, key=len)  # long words first, so that few are rewritten twice
            (start, end), value = matches.pop(word), terms[word]
            if not value:
                continue
            zero, left, right = self._rules[word[start:end]], word[:start], word[end:]
            self._rewrites += len(zero.poly.terms) + len(matches) // 8
            if self._rewrites > _MOST_REWRITES:
                raise Exhausted
            found.append((value, left, zero, right))
            for middle, factor in zero.poly.terms.items():
                new = left + middle + right
                terms[new] = terms.get(new, NIL) + -(value * factor)
                if new != word and new not in matches and (match := self._match(new)):
                    matches[new] = match
        return found

    def _match(self, word: Word) -> tuple[int, int] | None:
        for length in self._lengths:
            for start in range(len(word) - length + 1):
                if word[start : start + length] in self._rules:
                    return start, start + length
        return None


def _places(word: Word, part: Word) -> Iterator[bool]:
    return (word[k : k + len(part)] == part for k in range(len(word) - len(part) + 1))
