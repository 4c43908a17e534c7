// Well-known factories, spelt as format_address() returns them.
#pragma once

#include <string_view>

namespace minsalt::detail {

/// github.com/Arachnid/deterministic-deployment-proxy
inline constexpr std::string_view kFoundryFactory = "0x4e59b44847b379578588920cA78FbF26c0B4956C";
/// github.com/pcaversaccio/createx
inline constexpr std::string_view kCreateX = "0xba5Ed099633D3B313e4D5F7bdc1305d3c28ba5Ed";
/// github.com/ZeframLou/create3-factory
inline constexpr std::string_view kCreate3Factory = "0x9fBB3DF7C40Da2e5A0dE984fFE2CCB7C47cd0ABf";
/// Version 1.4.1 in github.com/safe-global/safe-deployments
inline constexpr std::string_view kSafeProxyFactory = "0x4e1DCf7AD4e460CfD30791CCC4F9c8a4f820ec67";

}  // namespace minsalt::detail
