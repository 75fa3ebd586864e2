"""The nested record that `records.py` has both tools mend."""

from typing import Literal

from pydantic import BaseModel, Field, field_validator, model_validator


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
    currency: str
    shipping: str
    deposit: int

    @model_validator(mode="after")
    def keeps_the_terms(self):
        if self.currency != "EUR":
            raise ValueError("we bill only in euros")
        if len(self.lines) > 1 and self.shipping == "letter":
            raise ValueError("several lines need a parcel")
        if self.deposit < 10:
            raise ValueError("the deposit is at least ten")
        return self
