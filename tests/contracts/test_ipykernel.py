"""What backends/bqplot/snapshot.py assumes of ipykernel."""

from jupyter_client.manager import run_kernel

INSPECT_KERNEL = """
kernel = get_ipython().kernel
print(callable(kernel.io_loop.add_callback), callable(kernel.io_loop.call_later))
print(kernel.get_parent()["content"]["allow_stdin"])
"""


def test_a_kernel_exposes_its_event_loop_and_the_current_request():
    messages = []
    with run_kernel() as client:
        reply = client.execute_interactive(
            INSPECT_KERNEL, allow_stdin=False, output_hook=messages.append, timeout=60
        )
    assert reply["content"]["status"] == "ok", reply["content"]["evalue"]
    assert "".join(message["content"].get("text", "") for message in messages).split() == [
        "True",
        "True",
        "False",
    ]
