NAME = "queues.tf"


def write(records: list[tuple[int, int]]) -> str:
    return "".join(
        f'resource "aws_sqs_queue" "q{key}" {{\n  name          = "${{var.stage}}-{key}"\n'
        f"  delay_seconds = {value}\n  fifo_queue    = true\n}}\n\n"
        for key, value in records
    )
