"""Reads and writes bags with rosbags, and reads PX4 logs with pyulog, for PythonReadersTest."""
import csv
import math
import sys
from pathlib import Path


def write(folder, storage, mode):
    """300 samples of 1,000 bytes, so that a compressed chunk has several blocks."""
    from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    text = store.types["std_msgs/msg/String"]
    writer = Writer(Path(folder), version=9, storage_plugin=StoragePlugin[storage])
    if mode != "NONE":
        writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    with writer:
        topic = writer.add_connection("/text", text.__msgtype__, typestore=store)
        for i in range(300):
            writer.write(topic, 1_700_000_000 * 10**9 + i * 1000, store.serialize_cdr(text(str(i).ljust(1000, "x")), text.__msgtype__))


def read(file):
    """Decodes with the file's own definitions."""
    from rosbags.highlevel import AnyReader

    with AnyReader([Path(file)]) as reader:
        for topic, _, data in reader.messages():
            qos = topic.ext.offered_qos_profiles[0]
            print(topic.topic, topic.msgtype, qos.reliability.name, reader.deserialize(data, topic.msgtype).data)


def compare(log, folder):
    """Compares each value of a log with its cell in the export, and prints how many there were."""
    from pyulog import ULog

    parsed, cells = ULog(log), 0
    rows_of = lambda name: list(csv.DictReader(open(Path(folder) / f"fmu_out_{name}.csv")))
    for topic in parsed.data_list:
        rows = rows_of(f"{topic.name}{topic.multi_id or ''}")
        kinds = {field.field_name: field.type_str for field in topic.field_data}
        for name, values in topic.data.items():
            assert len(values) == len(rows), topic.name
            if "_padding" in name or kinds[name] == "char":
                continue
            for value, row in zip(values, rows):
                ours = type(value)(row[name])
                assert ours == value or (math.isnan(ours) and math.isnan(value)), (topic.name, name, value, row[name])
                cells += 1
    assert [row["text"] for row in rows_of("log_message")] == [line.message for line in parsed.logged_messages]
    print(len(parsed.data_list), "topics,", cells, "values")


globals()[sys.argv[1]](*sys.argv[2:])
