"""A guardrails-ai validator whose fix is the guard's repair."""

from typing import Any

from guardrails import Guard as Guardrails
from guardrails.validators import FailResult, PassResult, ValidationResult, Validator, register_validator

from docfidelity import Guard


@register_validator(name="docfidelity/preserved", data_type="string")
class Preserved(Validator):
    """Takes the original here, since a re-ask drops the metadata, and repeats the request, which a re-ask omits."""

    def __init__(self, original: str, allow: list[str], request: str = "", **options: Any) -> None:
        super().__init__(original=original, allow=allow, request=request, **options)
        self._guard, self._request = Guard(original, allow=allow), request

    def _validate(self, value: str, metadata: dict[str, Any]) -> ValidationResult:
        verdict = self._guard.check(value)
        if verdict.ok:
            return PassResult()
        repair = verdict.repair()
        message = f"{self._request}\n{verdict.feedback()}".strip()
        return FailResult(error_message=message, fix_value=repair.text if repair.ok else None)


if __name__ == "__main__":
    prices = "id,item,price\n1,rope,4.50\n2,oar,61\n3,cleat,7.25\n"
    rails = Guardrails().use(Preserved(prices, ["row[id=2]/price"], "An oar now costs 64.", on_fail="fix"))
    print(rails.validate("id,item,price\n1,rope,4.50\n2,oar,64\n").validated_output)
