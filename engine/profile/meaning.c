#include "profile/meaning.h"

#include <arpa/inet.h>
#include <string.h>

enum { LONGEST_BYTES = 2048 };

/* The codes that ISO 3166-1 assigns, in two and in three letters, each between spaces. */
static const char country_codes[] =
    " AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ"
    " BR BS BT BV BW BY BZ CA CC CD CF CG CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM"
    " DO DZ EC EE EG EH ER ES ET FI FJ FK FM FO FR GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS"
    " GT GU GW GY HK HM HN HR HT HU ID IE IL IM IN IO IQ IR IS IT JE JM JO JP KE KG KH KI KM KN"
    " KP KR KW KY KZ LA LB LC LI LK LR LS LT LU LV LY MA MC MD ME MF MG MH MK ML MM MN MO MP MQ"
    " MR MS MT MU MV MW MX MY MZ NA NC NE NF NG NI NL NO NP NR NU NZ OM PA PE PF PG PH PK PL PM"
    " PN PR PS PT PW PY QA RE RO RS RU RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV"
    " SX SY SZ TC TD TF TG TH TJ TK TL TM TN TO TR TT TV TW TZ UA UG UM US UY UZ VA VC VE VG VI"
    " VN VU WF WS YE YT ZA ZM ZW"
    " ABW AFG AGO AIA ALA ALB AND ARE ARG ARM ASM ATA ATF ATG AUS AUT AZE BDI BEL BEN BES BFA BGD"
    " BGR BHR BHS BIH BLM BLR BLZ BMU BOL BRA BRB BRN BTN BVT BWA CAF CAN CCK CHE CHL CHN CIV CMR"
    " COD COG COK COL COM CPV CRI CUB CUW CXR CYM CYP CZE DEU DJI DMA DNK DOM DZA ECU EGY ERI ESH"
    " ESP EST ETH FIN FJI FLK FRA FRO FSM GAB GBR GEO GGY GHA GIB GIN GLP GMB GNB GNQ GRC GRD GRL"
    " GTM GUF GUM GUY HKG HMD HND HRV HTI HUN IDN IMN IND IOT IRL IRN IRQ ISL ISR ITA JAM JEY JOR"
    " JPN KAZ KEN KGZ KHM KIR KNA KOR KWT LAO LBN LBR LBY LCA LIE LKA LSO LTU LUX LVA MAC MAF MAR"
    " MCO MDA MDG MDV MEX MHL MKD MLI MLT MMR MNE MNG MNP MOZ MRT MSR MTQ MUS MWI MYS MYT NAM NCL"
    " NER NFK NGA NIC NIU NLD NOR NPL NRU NZL OMN PAK PAN PCN PER PHL PLW PNG POL PRI PRK PRT PRY"
    " PSE PYF QAT REU ROU RUS RWA SAU SDN SEN SGP SGS SHN SJM SLB SLE SLV SMR SOM SPM SRB SSD STP"
    " SUR SVK SVN SWE SWZ SXM SYC SYR TCA TCD TGO THA TJK TKL TKM TLS TON TTO TUN TUR TUV TWN TZA"
    " UGA UKR UMI URY USA UZB VAT VCT VEN VGB VIR VNM VUT WLF WSM YEM ZAF ZMB ZWE ";

static bool is_country(const char *text, size_t length)
{
    char padded[] = "      ";
    if (length < 2 || length > 3 || !g_ascii_isupper(text[0]))
        return false;
    memcpy(padded + 1, text, length);
    return memmem(country_codes, sizeof country_codes, padded, length + 2);
}

static bool is_email(const char *text)
{
    const char *at = strchr(text, '@');
    const char *dot = at ? strrchr(at, '.') : NULL;
    return dot && at > text && dot > at + 1 && dot[1] && !strchr(at + 1, '@') &&
           !strpbrk(text, "/:,;<>");
}

static bool is_url(const char *text)
{
    static const char *const starts[] = {"http://", "https://", "ftp://", "www."};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_ascii_strncasecmp(text, starts[i], strlen(starts[i])) == 0)
            return text[strlen(starts[i])] != '\0';
    return false;
}

static bool is_ip_address(const char *text)
{
    struct in6_addr address;
    return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}

RouxMeaning roux_meaning_of(const char *bytes, size_t length)
{
    char text[LONGEST_BYTES + 1];
    if (length > LONGEST_BYTES || memchr(bytes, ' ', length))
        return ROUX_MEANS_NOTHING;
    memcpy(text, bytes, length);
    text[length] = '\0';
    if (is_country(text, length))
        return ROUX_MEANS_COUNTRY;
    if (is_url(text))
        return ROUX_MEANS_URL;
    if (is_email(text))
        return ROUX_MEANS_EMAIL;
    return is_ip_address(text) ? ROUX_MEANS_IP_ADDRESS : ROUX_MEANS_NOTHING;
}

const char *roux_meaning_name(RouxMeaning meaning)
{
    static const char *const names[ROUX_N_MEANINGS] = {NULL, "e-mail", "URL", "country code",
                                                       "IP address"};
    return names[meaning];
}
