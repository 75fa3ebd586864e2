"""The nested record that `records.py` has both tools mend."""

from typing import Literal

from pydantic import BaseModel, Field, field_validator


class Address(BaseModel):
    street: str
    city: str
    postcode: str = Field(pattern=r"^\d{5}$")


class Customer(BaseModel):
    name: str
    email: str
    address: Address

    @field_validator("email")
    @classmethod
    def has_an_at(cls, email):
        if "@" not in email:
            raise ValueError("must hold an @")
        return email


class Line(BaseModel):
    sku: str = Field(pattern=r"^[A-Z]+-\d+$")
    name: str
    count: int = Field(ge=1)
    price: float


class Order(BaseModel):
    id: str
    status: Literal["open", "paid"]
    customer: Customer
    lines: list[Line]
