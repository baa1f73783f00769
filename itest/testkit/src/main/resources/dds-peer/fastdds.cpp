// The DDS test peer on Fast DDS. Its one type holds a payload as it is on the wire, under any name.
#include "peer.h"

#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/DataWriterListener.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/DataReaderListener.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>

using namespace eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;
using eprosima::fastrtps::Duration_t;
using Raw = std::vector<unsigned char>;

struct RawType : TopicDataType {
    explicit RawType(const char *name) {
        setName(name);
        m_typeSize = 64;
        m_isGetKeyDefined = false;
        auto_fill_type_object(false);
        auto_fill_type_information(false);
    }
    bool serialize(void *data, rtps::SerializedPayload_t *payload) override {
        const Raw &raw = *static_cast<Raw *>(data);
        memcpy(payload->data, raw.data(), raw.size());
        payload->length = raw.size();
        payload->encapsulation = raw[1];
        return true;
    }
    bool deserialize(rtps::SerializedPayload_t *payload, void *data) override {
        static_cast<Raw *>(data)->assign(payload->data, payload->data + payload->length);
        return true;
    }
    std::function<uint32_t()> getSerializedSizeProvider(void *data) override {
        return [data] { return static_cast<uint32_t>(static_cast<Raw *>(data)->size()); };
    }
    void *createData() override { return new Raw; }
    void deleteData(void *data) override { delete static_cast<Raw *>(data); }
    bool getKey(void *, rtps::InstanceHandle_t *, bool) override { return false; }
};

static void append(Raw &out, const rtps::GUID_t &guid) {
    out.insert(out.end(), guid.guidPrefix.value, guid.guidPrefix.value + 12);
    out.insert(out.end(), guid.entityId.value, guid.entityId.value + 4);
}

static void append(Raw &out, const rtps::SampleIdentity &identity) {
    append(out, identity.writer_guid());
    for (int shift = 56; shift >= 0; shift -= 8) {
        out.push_back(identity.sequence_number().to64long() >> shift);
    }
}

struct Endpoint : DataReaderListener, DataWriterListener {
    int id = 0;
    DataWriter *writer = nullptr;
    DataReader *reader = nullptr;
    rtps::SampleIdentity related;

    void on_data_available(DataReader *from) override {
        Raw raw;
        SampleInfo info;
        while (from->take_next_sample(&raw, &info) == ReturnCode_t::RETCODE_OK) {
            if (info.valid_data) {
                Raw identities;
                append(identities, info.sample_identity);
                append(identities, info.related_sample_identity);
                report("identity", id, identities.data(), identities.size());
                report("sample", id, raw.data(), raw.size());
            }
        }
    }
    void on_subscription_matched(DataReader *, const SubscriptionMatchedStatus &status) override {
        report_matched(id, status.current_count);
    }
    void on_publication_matched(DataWriter *, const PublicationMatchedStatus &status) override {
        report_matched(id, status.current_count);
    }
};

static DomainParticipant *participant;
static Publisher *publisher;
static Subscriber *subscriber;
static Endpoint endpoints[MAX_ENDPOINTS];

template <class Qos> static Qos configured(Qos qos, const Spec *spec) {
    qos.reliability().kind = spec->reliable ? RELIABLE_RELIABILITY_QOS : BEST_EFFORT_RELIABILITY_QOS;
    qos.reliability().max_blocking_time = Duration_t(BLOCKING_SECONDS, 0);
    qos.durability().kind = spec->durable ? TRANSIENT_LOCAL_DURABILITY_QOS : VOLATILE_DURABILITY_QOS;
    qos.history().kind = spec->depth ? KEEP_LAST_HISTORY_QOS : KEEP_ALL_HISTORY_QOS;
    qos.history().depth = spec->depth ? spec->depth : 1;
    qos.resource_limits().max_instances = 1;
    qos.resource_limits().max_samples_per_instance = qos.resource_limits().max_samples;
    if (spec->deadline_ms) {
        qos.deadline().period = Duration_t(spec->deadline_ms / 1000.0L);
    }
    if (spec->lease_ms) {
        qos.liveliness().lease_duration = Duration_t(spec->lease_ms / 1000.0L);
        qos.liveliness().announcement_period = Duration_t(spec->lease_ms / 3000.0L);
    }
    qos.user_data().data_vec(Raw(spec->user_data, spec->user_data + strlen(spec->user_data)));
    qos.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
    qos.data_sharing().off();
    return qos;
}

static void keep_to_loopback(DomainParticipantQos &qos) {
    auto udp = std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>();
    udp->interfaceWhiteList.push_back("127.0.0.1");
    udp->maxInitialPeersRange = 32;
    rtps::Locator_t loopback;
    rtps::IPLocator::setIPv4(loopback, "127.0.0.1");
    qos.transport().use_builtin_transports = false;
    qos.transport().user_transports.push_back(udp);
    // A unicast locator and a peer of its own take the place of the multicast ones.
    qos.wire_protocol().builtin.metatrafficUnicastLocatorList.push_back(rtps::Locator_t());
    qos.wire_protocol().builtin.initialPeersList.push_back(loopback);
}

static void vendor_start(int domain, const char *user_data, int defaults) {
    DomainParticipantQos qos;
    qos.user_data().data_vec(Raw(user_data, user_data + strlen(user_data)));
    if (!defaults) {
        keep_to_loopback(qos);
    }
    participant = DomainParticipantFactory::get_instance()->create_participant(domain, qos);
    require(participant != nullptr, "create the participant");
    publisher = participant->create_publisher(PUBLISHER_QOS_DEFAULT);
    subscriber = participant->create_subscriber(SUBSCRIBER_QOS_DEFAULT);
}

static void vendor_open(const Spec *spec) {
    if (participant->find_type(spec->type).empty()) {
        TypeSupport(new RawType(spec->type)).register_type(participant);
    }
    Topic *topic = dynamic_cast<Topic *>(participant->lookup_topicdescription(spec->topic));
    topic = topic ? topic : participant->create_topic(spec->topic, spec->type, TOPIC_QOS_DEFAULT);
    require(topic != nullptr, "create a topic");
    Endpoint &endpoint = endpoints[spec->id];
    endpoint.id = spec->id;
    if (spec->writer) {
        endpoint.writer = publisher->create_datawriter(topic, configured(DATAWRITER_QOS_DEFAULT, spec), &endpoint);
    } else {
        endpoint.reader = subscriber->create_datareader(topic, configured(DATAREADER_QOS_DEFAULT, spec), &endpoint);
    }
    require(endpoint.writer || endpoint.reader, "create an endpoint");
    Raw guid;
    append(guid, endpoint.writer ? endpoint.writer->guid() : endpoint.reader->guid());
    report("guid", spec->id, guid.data(), guid.size());
}

static void vendor_write(int id, const unsigned char *payload, size_t bytes) {
    Raw raw(payload, payload + bytes);
    rtps::WriteParams params;
    params.related_sample_identity(endpoints[id].related);
    require(endpoints[id].writer->write(&raw, params), "write");
}

static void vendor_relate(int id, const unsigned char *identity, size_t bytes) {
    require(bytes == 24, "read an identity");
    rtps::SampleIdentity &related = endpoints[id].related;
    memcpy(related.writer_guid().guidPrefix.value, identity, 12);
    memcpy(related.writer_guid().entityId.value, identity + 12, 4);
    uint64_t number = 0;
    for (int i = 16; i < 24; i++) {
        number = number << 8 | identity[i];
    }
    related.sequence_number() = rtps::SequenceNumber_t(static_cast<int32_t>(number >> 32), static_cast<uint32_t>(number));
}

static void vendor_close(int id) {
    if (endpoints[id].writer) {
        publisher->delete_datawriter(endpoints[id].writer);
    } else {
        subscriber->delete_datareader(endpoints[id].reader);
    }
}

static void vendor_stop(void) {
    participant->delete_contained_entities();
    DomainParticipantFactory::get_instance()->delete_participant(participant);
}
