from tests.review.conftest import plain, plain_model_file, review  # noqa: F401
