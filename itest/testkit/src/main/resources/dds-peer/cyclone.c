/* The DDS test peer on Cyclone DDS. Its one type holds a payload as it is on the wire, under any name. */
#include "peer.h"

#include <dds/dds.h>
#include <dds/ddsi/ddsi_serdata.h>
#include <dds/ddsi/q_radmin.h>

static const char CONFIGURATION[] =
    "<General><Interfaces><NetworkInterface address='127.0.0.1'/></Interfaces>"
    "<AllowMulticast>false</AllowMulticast></General>"
    "<SharedMemory><Enable>false</Enable></SharedMemory>"
    "<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>"
    "<Peers><Peer address='127.0.0.1'/></Peers></Discovery>";

typedef struct {
    struct ddsi_serdata base;
    uint32_t bytes;
    unsigned char payload[];
} Raw;

static dds_entity_t participant;
static dds_entity_t endpoints[MAX_ENDPOINTS];
static const struct ddsi_sertype *types[MAX_ENDPOINTS];

static Raw *raw_new(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, size_t bytes) {
    Raw *raw = calloc(1, sizeof(Raw) + bytes + 8);
    ddsi_serdata_init(&raw->base, type, kind);
    raw->bytes = (uint32_t) bytes;
    return raw;
}

static struct ddsi_serdata *raw_from_fragments(
        const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, const struct nn_rdata *part, size_t bytes) {
    Raw *raw = raw_new(type, kind, bytes);
    for (; part; part = part->nextfrag) {
        size_t end = part->maxp1 < bytes ? part->maxp1 : bytes;
        memcpy(raw->payload + part->min, NN_RMSG_PAYLOADOFF(part->rmsg, NN_RDATA_PAYLOAD_OFF(part)), end - part->min);
    }
    return &raw->base;
}

static struct ddsi_serdata *raw_from_pieces(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                            ddsrt_msg_iovlen_t count, const ddsrt_iovec_t *pieces, size_t bytes) {
    Raw *raw = raw_new(type, kind, bytes);
    for (size_t i = 0, at = 0; i < (size_t) count; at += pieces[i++].iov_len) {
        memcpy(raw->payload + at, pieces[i].iov_base, pieces[i].iov_len);
    }
    return &raw->base;
}

static struct ddsi_serdata *raw_from_key(const struct ddsi_sertype *type, const struct ddsi_keyhash *key) {
    return &raw_new(type, SDK_KEY, HEADER_BYTES)->base;
}

static struct ddsi_serdata *raw_from_sample(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, const void *s) {
    return raw_from_key(type, NULL);
}

static struct ddsi_serdata *raw_untyped(const struct ddsi_serdata *data) {
    struct ddsi_serdata *key = raw_from_key(data->type, NULL);
    key->type = NULL;
    return key;
}

static void raw_copy(const struct ddsi_serdata *data, size_t at, size_t bytes, void *to) {
    memcpy(to, ((const Raw *) data)->payload + at, bytes);
}

static struct ddsi_serdata *raw_lend(const struct ddsi_serdata *data, size_t at, size_t bytes, ddsrt_iovec_t *piece) {
    piece->iov_base = ((Raw *) data)->payload + at;
    piece->iov_len = bytes;
    return ddsi_serdata_ref(data);
}

static void raw_return(struct ddsi_serdata *data, const ddsrt_iovec_t *piece) { ddsi_serdata_unref(data); }
static bool raw_same_key(const struct ddsi_serdata *a, const struct ddsi_serdata *b) { return true; }
static uint32_t raw_size(const struct ddsi_serdata *data) { return ((const Raw *) data)->bytes; }
static void raw_free(struct ddsi_serdata *data) { free(data); }
static void type_free(struct ddsi_sertype *type) { ddsi_sertype_fini(type); free(type); }
static bool type_equal(const struct ddsi_sertype *a, const struct ddsi_sertype *b) { return true; }
static uint32_t type_hash(const struct ddsi_sertype *type) { return 0; }

static const struct ddsi_serdata_ops RAW_OPS = {
    .eqkey = raw_same_key, .get_size = raw_size, .from_ser = raw_from_fragments, .from_ser_iov = raw_from_pieces,
    .from_keyhash = raw_from_key, .from_sample = raw_from_sample, .to_ser = raw_copy, .to_ser_ref = raw_lend,
    .to_ser_unref = raw_return, .to_untyped = raw_untyped, .free = raw_free};
static const struct ddsi_sertype_ops TYPE_OPS = {
    .version = ddsi_sertype_v0, .free = type_free, .equal = type_equal, .hash = type_hash};

static void on_data(dds_entity_t reader, void *id) {
    struct ddsi_serdata *data;
    dds_sample_info_t info;
    while (dds_takecdr(reader, &data, 1, &info, DDS_ANY_STATE) == 1) {
        if (info.valid_data) {
            report("sample", (int) (intptr_t) id, ((Raw *) data)->payload, raw_size(data));
        }
        ddsi_serdata_unref(data);
    }
}

static void on_reader_match(dds_entity_t reader, const dds_subscription_matched_status_t status, void *id) {
    report_matched((int) (intptr_t) id, (int) status.current_count);
}

static void on_writer_match(dds_entity_t writer, const dds_publication_matched_status_t status, void *id) {
    report_matched((int) (intptr_t) id, (int) status.current_count);
}

static void vendor_start(int domain, const char *user_data, int defaults) {
    require(defaults || dds_create_domain(domain, CONFIGURATION) > 0, "create the domain");
    dds_qos_t *qos = dds_create_qos();
    dds_qset_userdata(qos, user_data, strlen(user_data));
    participant = dds_create_participant(domain, qos, NULL);
    dds_delete_qos(qos);
    require(participant > 0, "create the participant");
}

static void vendor_open(const Spec *spec) {
    struct ddsi_sertype *type = calloc(1, sizeof *type);
    ddsi_sertype_init_flags(type, spec->type, &TYPE_OPS, &RAW_OPS, DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
    type->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
    dds_entity_t topic = dds_create_topic_sertype(participant, spec->topic, &type, NULL, NULL, NULL);
    require(topic > 0, "create a topic");
    types[spec->id] = type;

    dds_qos_t *qos = dds_create_qos();
    dds_history_kind_t history = spec->depth ? DDS_HISTORY_KEEP_LAST : DDS_HISTORY_KEEP_ALL;
    dds_qset_reliability(
            qos, spec->reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, DDS_SECS(BLOCKING_SECONDS));
    dds_qset_durability(qos, spec->durable ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
    dds_qset_history(qos, history, spec->depth);
    dds_qset_durability_service(
            qos, 0, history, spec->depth, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED);
    dds_qset_deadline(qos, spec->deadline_ms ? DDS_MSECS(spec->deadline_ms) : DDS_INFINITY);
    dds_qset_liveliness(qos, DDS_LIVELINESS_AUTOMATIC, spec->lease_ms ? DDS_MSECS(spec->lease_ms) : DDS_INFINITY);
    dds_qset_userdata(qos, spec->user_data, strlen(spec->user_data));

    dds_listener_t *listener = dds_create_listener((void *) (intptr_t) spec->id);
    dds_lset_data_available(listener, on_data);
    dds_lset_subscription_matched(listener, on_reader_match);
    dds_lset_publication_matched(listener, on_writer_match);
    endpoints[spec->id] = (spec->writer ? dds_create_writer : dds_create_reader)(participant, topic, qos, listener);
    require(endpoints[spec->id] > 0, "create an endpoint");
    dds_guid_t guid;
    dds_get_guid(endpoints[spec->id], &guid);
    report("guid", spec->id, guid.v, sizeof guid.v);
    dds_delete_listener(listener);
    dds_delete_qos(qos);
}

static void vendor_write(int id, const unsigned char *payload, size_t bytes) {
    size_t padding = -bytes & 3;
    Raw *raw = raw_new(types[id], SDK_DATA, bytes + padding);
    memcpy(raw->payload, payload, bytes);
    raw->payload[3] |= padding;
    require(dds_writecdr(endpoints[id], &raw->base) == DDS_RETCODE_OK, "write");
}

static void vendor_relate(int id, const unsigned char *identity, size_t bytes) {
    require(0, "relate a sample: Cyclone DDS has no sample identities");
}

static void vendor_close(int id) {
    dds_delete(endpoints[id]);
}

static void vendor_stop(void) {
    dds_delete(DDS_CYCLONEDDS_HANDLE);
}
